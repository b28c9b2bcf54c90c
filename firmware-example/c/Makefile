# make BOARD=cortex-m0|cortex-m3|cortex-m4f|cortex-m4f-softfp [run]

BOARD ?= cortex-m4f
MAIN ?= main.c
OUT ?= build/$(BOARD)
SMOLFIT_C := ../../core/c-api

cpu.cortex-m0 := -mcpu=cortex-m0
cpu.cortex-m3 := -mcpu=cortex-m3
cpu.cortex-m4f := -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard
cpu.cortex-m4f-softfp := -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=softfp
memory := ../../host/firmware/memory/$(if $(filter cortex-m0,$(BOARD)),microbit,mps2).x
library := $(SMOLFIT_C)/lib/$(BOARD)/libsmolfit.a

CC := arm-none-eabi-gcc
CFLAGS := $(cpu.$(BOARD)) -mthumb -std=c99 -O2 -Wall -Wextra -Wpedantic -Werror \
	-ffunction-sections -fdata-sections -I$(SMOLFIT_C)/include
LDFLAGS := -nostartfiles --specs=nano.specs --specs=rdimon.specs -T$(memory) -Tsections.x \
	-Wl,--gc-sections,--fatal-warnings,-z,noexecstack

$(OUT)/firmware.elf: $(MAIN) startup.c sections.x $(wildcard *.h) $(library)
	mkdir -p $(OUT)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(MAIN) startup.c $(library) -o $@

$(library): always
	$(SMOLFIT_C)/build $(BOARD)

run: $(OUT)/firmware.elf
	../qemu $(BOARD:-softfp=) $<

.PHONY: always run
