// Calls the whole C interface, rightly and wrongly. codec.h is a 16-bit autoencoder from 4 inputs to 2,
// and staged.h is a 16-bit compact model with a curve on its first input.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../c/model.h"
#include "codec.h"
#include "staged.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static smolfit_model model, unloaded;
static float inputs[2] = {41.38f, 25.0f}, output, scratch[256], workspace[1024];

static void loading(void) {
    char *copy = (char *)workspace;
    for (int offset = 0; offset < 8; offset++) {
        memcpy(copy + offset, model_words, sizeof model_words);
        CHECK(smolfit_load(&model, copy + offset, sizeof model_words) == (offset % 4 ? SMOLFIT_MISALIGNED : SMOLFIT_OK));
    }
    memcpy(copy, model_words, sizeof model_words);
    copy[40] ^= 1;
    CHECK(smolfit_load(&model, copy, sizeof model_words) == SMOLFIT_DAMAGED);
    copy[8] = 99;
    CHECK(smolfit_load(&model, copy, sizeof model_words) == SMOLFIT_VERSION);
    memset(copy, 0xFF, 64);
    CHECK(smolfit_load(&model, copy, 64) == SMOLFIT_UNRECOGNISED);
    CHECK(smolfit_load(&model, model_words, sizeof model_words - 1) == SMOLFIT_DAMAGED);
    CHECK(smolfit_load(&model, model_words, SIZE_MAX) == SMOLFIT_LENGTH);
    CHECK(smolfit_load(&model, NULL, 64) == SMOLFIT_NULL && model_load(NULL) == SMOLFIT_NULL);

    CHECK(model_load(&model) == SMOLFIT_OK);
    CHECK(smolfit_load_linear(&model, model_words, sizeof model_words) == SMOLFIT_FAMILY);
    CHECK(smolfit_predict(&model, inputs, 2, &output, 1, scratch, 256) == SMOLFIT_NOT_LOADED);
    CHECK(model_load(&model) == SMOLFIT_OK && model.checksum == MODEL_CHECKSUM);
    CHECK(model.inputs == 2 && model.outputs == 1 && model.scratch_len <= MODEL_SCRATCH);

    smolfit_column column;
    CHECK(smolfit_describe(&model, 1, &column) == SMOLFIT_OK && column.low < -15 && column.interval < 0);
    CHECK(column.fraction_bits == MODEL_FRACTION_BITS_IN_TEMPERATURE_C);
    CHECK(smolfit_describe(&model, 2, &column) == SMOLFIT_OK && column.high > 190 && column.interval > 0);
    CHECK(smolfit_describe(&model, 3, &column) == SMOLFIT_LENGTH && smolfit_describe(&model, 0, NULL) == SMOLFIT_NULL);

    float interval;
    CHECK(smolfit_interval_at(&model, 0, 100, &interval) == SMOLFIT_OK && interval == column.interval);
    CHECK(smolfit_interval_at(&model, 1, 100, &interval) == SMOLFIT_LENGTH);
    CHECK(smolfit_interval_at(&model, 0, NAN, &interval) == SMOLFIT_NOT_FINITE);
    CHECK(smolfit_interval_at(&model, 0, 100, NULL) == SMOLFIT_NULL);
    CHECK(smolfit_interval_at(&unloaded, 0, 100, &interval) == SMOLFIT_NOT_LOADED);

    smolfit_model staged;
    CHECK(smolfit_load_compact_plain(&staged, staged_words, sizeof staged_words) == SMOLFIT_SECTION);
    CHECK(smolfit_load_curve(&staged, staged_words, sizeof staged_words) == SMOLFIT_FAMILY);
    CHECK(smolfit_load_compact(&staged, staged_words, sizeof staged_words) == SMOLFIT_OK);
    CHECK(smolfit_describe(&staged, 0, &column) == SMOLFIT_OK && column.fraction_bits == STAGED_FRACTION_BITS_IN_X1);
}

static void predicting(void) {
    const float broken[2] = {NAN, 25.0f}, far[2] = {1000.0f, 25.0f};
    CHECK(smolfit_predict(NULL, inputs, 2, &output, 1, scratch, 256) == SMOLFIT_NULL);
    CHECK(smolfit_predict(&model, NULL, 2, &output, 1, scratch, 256) == SMOLFIT_NULL);
    CHECK(smolfit_predict(&model, inputs, 2, NULL, 1, scratch, 256) == SMOLFIT_NULL);
    CHECK(smolfit_predict(&model, inputs, 2, &output, 1, NULL, 256) == SMOLFIT_NULL);
    CHECK(smolfit_predict(&unloaded, inputs, 2, &output, 1, scratch, 256) == SMOLFIT_NOT_LOADED);
    CHECK(smolfit_predict(&model, inputs, 1, &output, 1, scratch, 256) == SMOLFIT_LENGTH);
    CHECK(smolfit_predict(&model, inputs, 2, &output, 0, scratch, 256) == SMOLFIT_LENGTH);
    CHECK(smolfit_predict(&model, inputs, 2, &output, 1, scratch, model.scratch_len - 1) == SMOLFIT_LENGTH);
    CHECK(smolfit_predict(&model, broken, 2, &output, 1, scratch, 256) == SMOLFIT_NOT_FINITE);
    CHECK(smolfit_predict(&model, far, 2, &output, 1, scratch, 256) == SMOLFIT_OUT_OF_RANGE);
    CHECK(smolfit_encode(&model, inputs, 2, &output, 1, scratch, 256) == SMOLFIT_NOT_LOADED);
    CHECK(smolfit_predict(&model, inputs, 2, &output, 1, scratch, model.scratch_len) == SMOLFIT_OK);
    CHECK(fabsf(output - 100) < 0.5f);
}

static void autoencoder(void) {
    smolfit_model codec;
    float row[4] = {0, 0, 0, 0}, latents[2], decoded[4], rebuilt[4], error;
    CHECK(codec_load(&codec) == SMOLFIT_OK);
    CHECK(smolfit_encode(&codec, row, 4, latents, 1, scratch, 256) == SMOLFIT_LENGTH);
    CHECK(smolfit_encode(&codec, row, 4, latents, 2, scratch, 256) == SMOLFIT_OK);
    CHECK(smolfit_decode(&codec, latents, 2, decoded, 4, scratch, 256) >= 0);
    CHECK(smolfit_predict(&codec, row, 4, rebuilt, 4, scratch, 256) >= 0 && !memcmp(decoded, rebuilt, sizeof rebuilt));
    CHECK(smolfit_reconstruction_error(&codec, row, 4, &error, scratch, CODEC_SCRATCH + 3) == SMOLFIT_LENGTH);
    CHECK(smolfit_reconstruction_error(&codec, row, 4, &error, scratch, CODEC_SCRATCH + 4) == SMOLFIT_OK);
    row[0] = 50;
    CHECK(smolfit_reconstruction_error(&codec, row, 4, &error, scratch, 256) == SMOLFIT_OUT_OF_RANGE && error > 10);
}

static void recalibrating(void) {
    static smolfit_corrector corrector, restored;
    smolfit_model other;
    smolfit_estimate estimate;
    CHECK(smolfit_corrector_update(&corrector, &model, inputs, 2, 100, 103) == SMOLFIT_FOREIGN);
    CHECK(smolfit_corrector_init(&corrector, &model, 1) == SMOLFIT_LENGTH);
    CHECK(smolfit_corrector_init(&corrector, &model, 0) == SMOLFIT_OK);
    for (int count = 0; count < 9; count++) CHECK(smolfit_corrector_update(&corrector, &model, inputs, 2, 100, 103) == SMOLFIT_OK);
    CHECK(smolfit_corrector_update(&corrector, &model, inputs, 2, 100, NAN) == SMOLFIT_NOT_FINITE);
    CHECK(smolfit_corrector_update(NULL, &model, inputs, 2, 100, 103) == SMOLFIT_NULL);

    CHECK(smolfit_corrector_save(&corrector, workspace, SMOLFIT_CORRECTOR_SAVED_SIZE - 1) == SMOLFIT_LENGTH);
    CHECK(smolfit_corrector_save(&corrector, workspace, sizeof workspace) == SMOLFIT_OK);
    CHECK(codec_load(&other) == SMOLFIT_OK);
    CHECK(smolfit_corrector_restore(&restored, &other, workspace, sizeof workspace) == SMOLFIT_FOREIGN);
    CHECK(smolfit_corrector_restore(&restored, &model, workspace, sizeof workspace) == SMOLFIT_OK);
    CHECK(smolfit_corrector_correct(&restored, &model, inputs, 2, 100, &estimate) == SMOLFIT_OK);
    CHECK(fabsf(estimate.value - 103) < 0.1f && estimate.interval > 0);
}

static void training(void) {
    float samples[20], targets[20], at = 9.5f;
    for (int row = 0; row < 20; row++) samples[row] = (float)row, targets[row] = 2.0f * (float)row;
    const size_t needed = smolfit_train_workspace_len(20, 1);
    smolfit_settings settings = {.kernel = SMOLFIT_MATERN32, .bandwidth = 1};
    const void *bytes;
    size_t size;
    CHECK(smolfit_train(&settings, samples, targets, 20, 1, workspace, needed - 1, &bytes, &size) == SMOLFIT_LENGTH);
    CHECK(smolfit_train(&settings, samples, targets, 20, 1, workspace, needed, NULL, &size) == SMOLFIT_NULL);
    CHECK(smolfit_train(&settings, samples, targets, 0, 1, workspace, needed, &bytes, &size) == SMOLFIT_TOO_FEW_SAMPLES);
    for (; settings.method <= SMOLFIT_ELASTIC; settings.method++) {
        smolfit_model trained;
        CHECK(smolfit_train(&settings, samples, targets, 20, 1, workspace, needed, &bytes, &size) == SMOLFIT_OK);
        CHECK(smolfit_load(&trained, bytes, size) == SMOLFIT_OK);
        CHECK(smolfit_predict(&trained, &at, 1, &output, 1, scratch, 1) >= 0 && fabsf(output - 19) < 2);
    }
    CHECK(smolfit_train(&settings, samples, targets, 20, 1, workspace, needed, &bytes, &size) == SMOLFIT_SETTING);
}

static void streaming(void) {
    smolfit_stream stream, restored;
    const size_t needed = smolfit_stream_workspace_len(8, 1);
    const void *bytes;
    size_t size;
    float at = 2.5f;
    CHECK(smolfit_stream_init(&stream, workspace, needed - 1, 8, 1) == SMOLFIT_LENGTH);
    CHECK(smolfit_stream_init(&stream, workspace, needed, 8, 1) == SMOLFIT_OK);
    CHECK(smolfit_stream_predict(&stream, &at, 1, &output, scratch, 1) == SMOLFIT_NOT_LOADED);
    CHECK(smolfit_stream_push(&stream, inputs, 2, 0) == SMOLFIT_LENGTH && smolfit_stream_step(NULL) == SMOLFIT_NULL);
    for (int count = 0; count < 40; count++) {
        const float input = (float)(count % 10) / 2;
        CHECK(smolfit_stream_push(&stream, &input, 1, input * input) == SMOLFIT_OK);
    }
    while (smolfit_stream_step(&stream) == SMOLFIT_MORE) {}

    CHECK(smolfit_stream_init(&restored, workspace + needed, needed, 8, 1) == SMOLFIT_OK);
    CHECK(smolfit_stream_save(&stream, &bytes, &size) == SMOLFIT_OK);
    CHECK(smolfit_stream_restore(&restored, bytes, size) == SMOLFIT_OK);
    CHECK(smolfit_stream_predict(&restored, &at, 1, &output, scratch, 1) == SMOLFIT_OK && fabsf(output - 6.25f) < 0.3f);
    CHECK(smolfit_stream_model(&restored, &bytes, &size) == SMOLFIT_OK && smolfit_load(&model, bytes, size) == SMOLFIT_OK);
}

int main(void) {
    loading();
    predicting();
    autoencoder();
    recalibrating();
    training();
    streaming();
    puts("all checks passed");
    return 0;
}
