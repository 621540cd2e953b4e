/* It never acknowledges an interrupt, and asks for DMA only when it is told to. */

#include <pome.h>

#define REGISTER(offset) (*(volatile uint32_t *)((volatile char *)pome_pci_memory(0) + (offset)))

static bool called(pome_client client, pome_message *m) {
    (void)client;
    uint64_t physical;
    if (m->label == 'r') REGISTER(0x60) = 1;
    if (m->label == 'l') m->words[0] = *(volatile uint8_t *)pome_dma(&physical);
    /* Has the device put zeros over a one, in 100 ms. */
    if (m->label == 'd') {
        *(volatile uint8_t *)pome_dma(&physical) = 1;
        REGISTER(0x80) = 0x40000;
        REGISTER(0x88) = physical;
        REGISTER(0x90) = 16;
        REGISTER(0x98) = 3;
    }
    if (m->label == 'x') __builtin_trap();
    return true;
}

int main(void) {
    pome_serve(&(pome_server){.called = called});
}
