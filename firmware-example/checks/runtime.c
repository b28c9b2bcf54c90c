// Loads the host's file `model` at run time and predicts its file `rows`, as runtime.rs does.
//
// LOAD names the function that loads it. With none this is the empty firmware. For each row, the
// file `result` gets the output's bits and the instructions.

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "smolfit.h"

#define INPUTS 8
#define REGISTER(address) (*(volatile uint32_t *)(address))

static uint32_t words[1024];
static float inputs[INPUTS], output;

// As `board::meter`: a timer counts instructions, under the -icount of `smolfit run`.
__attribute__((noipa)) static uint32_t measure(void (*work)(void)) {
#ifdef __ARM_ARCH_6M__
    REGISTER(0x40008508) = 3, REGISTER(0x40008510) = 0, REGISTER(0x40008000) = 1, REGISTER(0x4000800C) = 1;
    work();
    REGISTER(0x40008040) = 1;
    return (REGISTER(0x40008540) * 125 + 128) >> 8;
#else
    REGISTER(0x40000008) = UINT32_MAX, REGISTER(0x40000000) = 1, REGISTER(0x40000004) = UINT32_MAX;
    work();
    return ((UINT32_MAX - REGISTER(0x40000004)) * 80 + 128) >> 8;
#endif
}

static void nothing(void) {}

#ifdef LOAD
static smolfit_model model;
static float scratch[32];

static void predict(void) {
    if (smolfit_predict(&model, inputs, INPUTS, &output, 1, scratch, 32) < 0) _exit(1);
}
#else
static void predict(void) { output = inputs[0]; }
#endif

int main(void) {
    if (read(open("model", O_RDONLY), words, sizeof words) <= 0) return 1;
#ifdef LOAD
    if (LOAD(&model, words, sizeof words) != SMOLFIT_OK) return 1;
#endif
    int rows = open("rows", O_RDONLY), result = open("result", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    uint32_t overhead = measure(nothing);
    while (read(rows, inputs, sizeof inputs) == sizeof inputs) {
        uint32_t record[2] = {0, measure(predict) - overhead};
        memcpy(record, &output, sizeof output);
        if (write(result, record, sizeof record) != sizeof record) return 1;
    }
    return 0;
}
