#include "base/ca_bundle.h"

#include "base/program.h"

#include <glib.h>

const char *find_ca_bundle(void)
{
    static const char *const BUNDLES[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", NULL};
    const char *given = nonempty_variable("GPUFARM_CA_FILE");
    if (given)
        return given;
    const char *const *bundle = BUNDLES;
    while (*bundle && !g_file_test(*bundle, G_FILE_TEST_EXISTS))
        bundle++;
    return *bundle;
}
