// Predicts the host's file `rows` with an exported model.h: in floats, or with SCALED in integers.
//
// For each row, the file `result` gets the status, the outputs, and in floats the first one's
// interval. An error leaves those zero.

#include <fcntl.h>
#include <unistd.h>

#include "model.h"

#ifdef SCALED
typedef int32_t number;
#define LOAD model_load_scaled
#define PREDICT smolfit_predict_scaled
#else
typedef float number;
#define LOAD model_load
#define PREDICT smolfit_predict
#endif

typedef struct {
    int32_t status;
    number outputs[MODEL_OUTPUTS];
    float interval;
} record;

int main(void) {
    smolfit_model model;
    number inputs[MODEL_INPUTS], scratch[MODEL_SCRATCH];
    if (LOAD(&model) != SMOLFIT_OK) return 1;
    int rows = open("rows", O_RDONLY), result = open("result", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    while (read(rows, inputs, sizeof inputs) == sizeof inputs) {
        record row = {0};
        row.status = PREDICT(&model, inputs, MODEL_INPUTS, row.outputs, MODEL_OUTPUTS, scratch, MODEL_SCRATCH);
        if (row.status < 0) row = (record){.status = row.status};
#ifndef SCALED
        if (row.status >= 0 && smolfit_interval_at(&model, 0, row.outputs[0], &row.interval) < 0) return 1;
#endif
        if (write(result, &row, sizeof row) != sizeof row) return 1;
    }
    return 0;
}
