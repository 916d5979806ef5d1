/* In libFuzzer's place: gives a target each file that the command line names. */
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        g_autofree char *input = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(argv[i], &input, &size, NULL));
        LLVMFuzzerTestOneInput((const uint8_t *)input, size);
    }
    return 0;
}
