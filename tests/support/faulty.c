/* Commits the fault that its argument names, to prove that the tests notice a sanitizer's report.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    static char *volatile block;
    block = calloc(1, 1);
    if (strcmp(argv[1], "overrun") == 0)
        return block[argc];
    if (strcmp(argv[1], "overflow") == 0)
        return INT_MAX << argc;
    block = NULL;
    return EXIT_SUCCESS;
}
