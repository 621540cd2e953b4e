/* `step server` ends when the server has tried three times. `step client` tries as soon as a
 * server that was being stepped has answered, and dies of it. */

#include <pome.h>
#include <stdio.h>

#include "../far_call.h"

int main(int argc, char **argv) {
    pome_service *stepped = pome_connect("stepped");
    const volatile uint8_t *tries = pome_buffer(stepped);
    const char side = argv[argc - 1][0];
    while (*tries < 3) {
        pome_message m = {side, {0}};
        if (pome_call(stepped, &m) && m.words[0] && side == BY_CLIENT) far_call_into_kernel();
    }
    puts("the server has tried");
}
