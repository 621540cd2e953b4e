#include <pome.h>
#include <stdio.h>

int main(void) {
    pome_message m = {0};
    if (!pome_call(pome_connect("edu"), &m)) return 1;
    printf("the card's liveness register holds 0x%08lx\n", m.words[0]);
    printf("the card's factorial register holds %lu\n", m.words[1]);
    printf("the last transfer asked for %s interrupt\n", m.words[2] ? "an" : "no");
    printf("the card has %s unacknowledged transfer\n", m.words[3] ? "an" : "no");
}
