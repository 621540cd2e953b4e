/* Sends each letter of its argument to the meddler, but sleeps at a dot. Prints the last answer. */

#include <pome.h>
#include <stdio.h>

int main(int argc, char **argv) {
    pome_message m = {0, {0}};
    for (const char *letter = argv[argc - 1]; *letter; letter++) {
        m.label = *letter;
        if (*letter == '.') pome_sleep(300 * POME_MILLISECOND);
        else pome_call(pome_connect("meddler"), &m);
    }
    printf("%d\n", (int)m.words[0]);
}
