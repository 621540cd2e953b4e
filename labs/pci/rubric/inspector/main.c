/* Takes the place of the student's driver, and reads what that left in the card's registers. It
 * starts no work on the card, so it cannot answer for the driver. */

#include <pome.h>
#include <string.h>

enum { LIVENESS = 0x04, FACTORIAL = 0x08, INTERRUPT_STATUS = 0x24, DMA_COMMAND = 0x98 };
enum { DMA_DONE = 0x100, INTERRUPT_AFTER_DMA = 0x04, DMA_MEMORY_SIZE = 4096 };

static uint32_t read_register(int offset) {
    return *(volatile uint32_t *)((volatile char *)pome_pci_memory(0) + offset);
}

static bool called(pome_client client, pome_message *m) {
    *m = (pome_message){.words = {
        read_register(LIVENESS),
        read_register(FACTORIAL),
        read_register(DMA_COMMAND) & INTERRUPT_AFTER_DMA,
        read_register(INTERRUPT_STATUS) & DMA_DONE,
    }};
    return true;
}

int main(void) {
    /* No other memory outlives a driver, so from now on only the card has the data. */
    memset(pome_dma(NULL), 0, DMA_MEMORY_SIZE);
    pome_serve(&(pome_server){.called = called});
}
