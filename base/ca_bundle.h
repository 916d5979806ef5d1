#pragma once

/* The PEM file of the authorities to trust: $GPUFARM_CA_FILE, or the system's; NULL if none is
 * found. The tarball's libcurl was built elsewhere, and does not know where that is. */
const char *find_ca_bundle(void);
