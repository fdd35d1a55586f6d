/* Start-up for QEMU's mps2-an386, a Cortex-M4. Output and the exit status go to the debugger by semihosting. */
#include <segue.h>
#include <stdlib.h>

void _start(void);

static void reset(void) {
    volatile uint32_t *coprocessor_access = (volatile uint32_t *)0xE000ED88;
    *coprocessor_access |= 0xFu << 20; /* Turns the FPU on. */
    __asm__ volatile("dsb; isb");
    _start();
}

void segue_host_fault(void) { _Exit(70); }

__attribute__((section(".vectors"), used)) const struct {
    uint32_t stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {0x20400000, reset, segue_host_fault, segue_host_fault};
