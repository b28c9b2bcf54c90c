// The least that starts a Cortex-M in QEMU. On a real board, the vendor's start-up file does this.

#include <stdint.h>
#include <stdlib.h>

extern char data_start[], data_end[], data_source[], bss_start[], end[];
void initialise_monitor_handles(void);
int main(void);

void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; // CPACR: turn the FPU on
    __asm volatile("dsb\n isb" ::: "memory");
#endif
    // Volatile, so that these stay loops and the firmware has memcpy only if it needs it.
    for (volatile char *to = data_start, *from = data_source; to < data_end;) *to++ = *from++;
    for (volatile char *to = bss_start; to < end;) *to++ = 0;
    initialise_monitor_handles();
    exit(main());
}

static void fault(void) { _Exit(102); }

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, fault, fault};
