#include "../shares/kernel.h"

int main(void) {
    set_tickets(1000);
    for (;;) work();
}
