/* A driver for QEMU's `edu`, a PCI device that is made for learning on. It has a role of its own.
 *
 * Each request can be done again from its start, so the driver needs no saved state. */

#include <string.h>

#include "edu.h"

/* The registers, by their offsets in BAR 0. */
#define REGISTER(offset) (*(volatile uint32_t *)(registers + (offset)))
#define FACTORIAL REGISTER(0x08)
#define STATUS REGISTER(0x20)
#define INTERRUPT_STATUS REGISTER(0x24)
#define INTERRUPT_ACKNOWLEDGE REGISTER(0x64)
#define DMA_SOURCE REGISTER(0x80)
#define DMA_DESTINATION REGISTER(0x88)
#define DMA_COUNT REGISTER(0x90)
#define DMA_COMMAND REGISTER(0x98)

enum { COMPUTING = 0x01, INTERRUPT_AFTER_FACTORIAL = 0x80 };   /* in STATUS */
enum { RUNNING = 0x01, TO_MEMORY = 0x02, INTERRUPT_AFTER_DMA = 0x04 }; /* in DMA_COMMAND */
enum { FACTORIAL_DONE = 0x001, DMA_DONE = 0x100 };             /* in INTERRUPT_STATUS */

/* The address by which the device knows its own memory. */
#define DEVICE_BUFFER 0x40000
#define PAGE_SIZE 4096

static volatile char *registers;
static char *memory;
static uint64_t physical;

/* The device holds its line high until it is told that the cause has been seen. */
static void acknowledge(void) {
    INTERRUPT_ACKNOWLEDGE = INTERRUPT_STATUS;
}

static void wait_for(uint32_t cause) {
    uint32_t causes;
    do {
        pome_wait_for_interrupt();
        causes = INTERRUPT_STATUS;
        INTERRUPT_ACKNOWLEDGE = causes;
    } while (!(causes & cause));
}

static void transfer(uint32_t source, uint32_t destination, uint32_t count, uint32_t direction) {
    DMA_SOURCE = source;
    DMA_DESTINATION = destination;
    DMA_COUNT = count;
    DMA_COMMAND = RUNNING | INTERRUPT_AFTER_DMA | direction;
    wait_for(DMA_DONE);
}

static bool called(pome_client client, pome_message *m) {
    uint64_t operation = m->label, argument = m->words[0];
    m->label = EDU_DONE;
    /* From 34 on, the 32 bits are all zeros. */
    if (operation == EDU_FACTORIAL && argument < 34) {
        FACTORIAL = argument;
        wait_for(FACTORIAL_DONE);
        m->words[0] = FACTORIAL;
    } else if (operation == EDU_COPY && argument > 0 && argument <= EDU_HALF) {
        char *buffer = pome_client_buffer(client);
        memcpy(memory, buffer, argument);
        transfer(physical, DEVICE_BUFFER, argument, 0);
        transfer(DEVICE_BUFFER, physical + PAGE_SIZE, argument, TO_MEMORY);
        memcpy(buffer + EDU_HALF, memory + PAGE_SIZE, argument);
    } else {
        m->label = EDU_REFUSED;
    }
    return true;
}

int main(void) {
    registers = pome_pci_memory(0);
    /* The device cannot be reset, so whatever a dead driver started has to run out. Until
     * pome_dma, it cannot reach memory. */
    while ((STATUS & COMPUTING) || (DMA_COMMAND & RUNNING)) pome_sleep(POME_MILLISECOND);
    acknowledge();
    STATUS = INTERRUPT_AFTER_FACTORIAL;
    memory = pome_dma(&physical);
    pome_serve(&(pome_server){.called = called, .interrupted = acknowledge});
}
