/* A driver for QEMU's `edu`, a PCI card that is made for learning on. */

#include <string.h>

#include "../edu.h"

/* The registers, by their offsets in BAR 0. */
#define REGISTER(offset) (*(volatile uint32_t *)(registers + (offset)))
#define IDENTIFICATION REGISTER(0x00)
// @solution
#define LIVENESS REGISTER(0x04)
#define FACTORIAL REGISTER(0x08)
#define STATUS REGISTER(0x20)
#define INTERRUPT_STATUS REGISTER(0x24)
#define INTERRUPT_ACKNOWLEDGE REGISTER(0x64)
#define DMA_SOURCE REGISTER(0x80)
#define DMA_DESTINATION REGISTER(0x88)
#define DMA_COUNT REGISTER(0x90)
#define DMA_COMMAND REGISTER(0x98)

enum { COMPUTING = 0x01, INTERRUPT_AFTER_FACTORIAL = 0x80 };           /* in STATUS */
enum { RUNNING = 0x01, TO_MEMORY = 0x02, INTERRUPT_AFTER_DMA = 0x04 }; /* in DMA_COMMAND */

/* The address by which the card knows its own memory. */
#define CARD_MEMORY 0x40000
// @end

static volatile char *registers;
// @solution
static char *memory;
static uint64_t physical;

/* The card holds its line high until it is told that the cause has been seen. */
static void acknowledge(void) {
    INTERRUPT_ACKNOWLEDGE = INTERRUPT_STATUS;
}

/* An interrupt may be stale, or another device's, so only the card's state says that it is done. */
static void wait_until_idle(void) {
    while ((STATUS & COMPUTING) || (DMA_COMMAND & RUNNING)) {
        pome_wait_for_interrupt();
        acknowledge();
    }
}

static void transfer(uint32_t source, uint32_t destination, uint32_t count, uint32_t direction) {
    DMA_SOURCE = source;
    DMA_DESTINATION = destination;
    DMA_COUNT = count;
    DMA_COMMAND = RUNNING | INTERRUPT_AFTER_DMA | direction;
    wait_until_idle();
}

/* Written so that no sum can overflow. */
static bool is_on_card(uint64_t offset, uint64_t count) {
    return count > 0 && count <= EDU_MEMORY_SIZE && offset <= EDU_MEMORY_SIZE - count;
}

/* Each request can be done again from its start, so the driver needs no saved state. */
static bool called(pome_client client, pome_message *m) {
    uint64_t operation = m->label, first = m->words[0], count = m->words[1];
    *m = (pome_message){EDU_DONE};
    if (operation == EDU_INVERT) {
        LIVENESS = first;
        m->words[0] = LIVENESS;
    } else if (operation == EDU_FACTORIAL && first <= EDU_MAX_FACTORIAL) {
        FACTORIAL = first;
        wait_until_idle();
        m->words[0] = FACTORIAL;
    } else if (operation == EDU_WRITE && is_on_card(first, count)) {
        memcpy(memory, pome_client_buffer(client), count);
        transfer(physical, CARD_MEMORY + first, count, 0);
    } else if (operation == EDU_READ && is_on_card(first, count)) {
        transfer(CARD_MEMORY + first, physical, count, TO_MEMORY);
        memcpy(pome_client_buffer(client), memory, count);
    } else {
        m->label = EDU_REFUSED;
    }
    return true;
}
// @skeleton
//~
//~ /* Replaces the request in m with its reply. */
//~ static bool called(pome_client client, pome_message *m) {
//~     /* TODO: the four operations of edu.h. */
//~     *m = (pome_message){EDU_REFUSED};
//~     return true;
//~ }
// @end

int main(void) {
    registers = pome_pci_memory(0);
    pome_log("the card's identification is 0x%08x", IDENTIFICATION);
    // @solution
    /* The card cannot be reset, so whatever a dead driver started has to run out. Until pome_dma,
     * it cannot reach memory. */
    wait_until_idle();
    STATUS = INTERRUPT_AFTER_FACTORIAL;
    memory = pome_dma(&physical);
    pome_serve(&(pome_server){.called = called, .interrupted = acknowledge});
    // @skeleton
    //~ pome_serve(&(pome_server){.called = called});
    // @end
}
