// Runs a peer's generated model on each row, and prints the instructions and the result's bits.
//
// peer.h defines PREDICT(row), and rows.h the array `rows`. Under `smolfit run` an instruction
// takes 128 ns, so a timer counts them, as it does in host/firmware/src/board/meter.rs.

#include <stdint.h>
#include <stdio.h>

#include "peer.h"
#include "rows.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#ifdef __ARM_ARCH_6M__
// The nRF51's TIMER0, at 16 MHz.
static void restart(void) {
    REGISTER(0x40008508) = 3;
    REGISTER(0x40008510) = 0;
    REGISTER(0x40008000) = 1;
    REGISTER(0x4000800C) = 1;
}

static uint32_t instructions(void) {
    REGISTER(0x40008040) = 1;
    return REGISTER(0x40008540) * 125 / 256;
}
#else
// The MPS2's timer 0, counting down at 25 MHz.
static void restart(void) {
    REGISTER(0x40000008) = UINT32_MAX;
    REGISTER(0x40000000) = 1;
    REGISTER(0x40000004) = UINT32_MAX;
}

static uint32_t instructions(void) { return (UINT32_MAX - REGISTER(0x40000004)) * 80 / 256; }
#endif

__attribute__((noipa)) static float predict(const float *row) { return PREDICT(row); }

int main(void) {
    for (unsigned row = 0; row < sizeof rows / sizeof rows[0]; row++) {
        union {
            float value;
            unsigned long bits;
        } result;
        restart();
        result.value = predict(rows[row]);
        unsigned long taken = instructions();
        printf("%lu %lu\n", taken, result.bits);
    }
}
