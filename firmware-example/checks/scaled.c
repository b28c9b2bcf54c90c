// Predicts in integers alone.

#include <stdio.h>

#include "../c/model.h"

int main(void) {
    smolfit_model model;
    int32_t inputs[MODEL_INPUTS], pressure, scratch[MODEL_SCRATCH];
    inputs[MODEL_IN_BRIDGE_MV] = (int32_t)(((int64_t)4138 << MODEL_FRACTION_BITS_IN_BRIDGE_MV) / 100);
    inputs[MODEL_IN_TEMPERATURE_C] = 25 << MODEL_FRACTION_BITS_IN_TEMPERATURE_C;
    if (model_load_scaled(&model) != SMOLFIT_OK) return 1;
    if (smolfit_predict_scaled(&model, inputs, MODEL_INPUTS, &pressure, 1, scratch, MODEL_SCRATCH) != SMOLFIT_OK) return 1;
    printf("scaled pascals=%ld\n", (long)((int64_t)pressure * 1000 >> MODEL_FRACTION_BITS_OUT_PRESSURE_KPA));
    return 0;
}
