// Predicts from an exported model, recalibrates it, and trains another on the device.

#include <stdio.h>
#include <stdlib.h>

#include "model.h" // smolfit export model.smol --format c -o model.h

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static void require(smolfit_status status) {
    if (status < 0) {
        printf("smolfit failed with status %d\n", (int)status);
        exit(EXIT_FAILURE);
    }
}

// newlib-nano prints no floats.
static void print_pressure(const char *name, float kpa) { printf("%s pascals=%ld\n", name, (long)(1000 * kpa)); }

static void predict_and_recalibrate(void) {
    smolfit_model model;
    require(model_load(&model));

    float inputs[MODEL_INPUTS], outputs[MODEL_OUTPUTS], scratch[MODEL_SCRATCH];
    inputs[MODEL_IN_BRIDGE_MV] = 41.38f;
    inputs[MODEL_IN_TEMPERATURE_C] = 25.0f;
    smolfit_status status =
        smolfit_predict(&model, inputs, MODEL_INPUTS, outputs, MODEL_OUTPUTS, scratch, MODEL_SCRATCH);
    require(status);
    if (status == SMOLFIT_OUT_OF_RANGE) puts("the inputs are out of range");
    float predicted = outputs[MODEL_OUT_PRESSURE_KPA];
    print_pressure("predicted", predicted);

    // The sensor has aged: a reference gauge keeps reading 102 kPa here.
    static smolfit_corrector corrector;
    require(smolfit_corrector_init(&corrector, &model, MODEL_OUT_PRESSURE_KPA));
    for (int reading = 0; reading < 10; reading++) {
        require(smolfit_corrector_update(&corrector, &model, inputs, MODEL_INPUTS, predicted, 102.0f));
    }
    smolfit_estimate estimate;
    require(smolfit_corrector_correct(&corrector, &model, inputs, MODEL_INPUTS, predicted, &estimate));
    print_pressure("corrected", estimate.value);
}

static void train(void) {
    static const float bridge_mv[] = {9.99f, 18.38f, 26.39f, 34.05f, 41.38f, 48.40f, 55.14f, 61.60f};
    static const float kpa[] = {20, 40, 60, 80, 100, 120, 140, 160};
    static float workspace[320]; // at least smolfit_train_workspace_len(8, 1)
    const smolfit_settings settings = {.bandwidth = 3.0f, .lambda = 1e-4f};
    const void *bytes;
    size_t size;
    require(smolfit_train(&settings, bridge_mv, kpa, LENGTH(kpa), 1, workspace, LENGTH(workspace), &bytes, &size));

    smolfit_model model;
    float input = 37.76f, output, scratch;
    require(smolfit_load_kernel_sum(&model, bytes, size));
    require(smolfit_predict(&model, &input, 1, &output, 1, &scratch, 1));
    print_pressure("trained", output);
}

int main(void) {
    predict_and_recalibrate();
    train();
    return EXIT_SUCCESS;
}
