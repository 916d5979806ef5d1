#include "kernels/harness/sandbox.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As in linux/landlock.h, which the oldest systems that build gpufarm lack. The system calls have
 * the same numbers on every architecture. */
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1, SCOPE_SIGNAL = 1 << 1 };
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    MAKE_CHAR = 1 << 6,
    MAKE_BLOCK = 1 << 11,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    IOCTL_DEV = 1 << 15,
    RIGHTS_OF_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV,
};

typedef struct {
    guint64 files, network, scopes;
} Ruleset;

typedef struct __attribute__((packed)) {
    guint64 allowed;
    gint32 folder;
} PathRule;

gboolean sandbox_check(GError **error)
{
    return syscall(CREATE_RULESET, NULL, 0, ASK_VERSION) >= 1 ||
           fail(error, ERROR_FAILED,
                "Landlock is not to be had (%s); it takes Linux 5.13, with landlock among its "
                "security modules",
                g_strerror(errno));
}

/* All that this system's Landlock can forbid. */
static Ruleset everything(void)
{
    long version = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
    int file_rights = version >= 5 ? 16 : version >= 3 ? 15 : version >= 2 ? 14 : 13;
    return (Ruleset){(1U << file_rights) - 1, version >= 4 ? 3 : 0, version >= 6 ? 3 : 0};
}

static int forbid(Ruleset forbidden, GError **error)
{
    if (!sandbox_check(error))
        return -1;
    int rules = (int)syscall(CREATE_RULESET, &forbidden, sizeof forbidden, 0);
    if (rules < 0)
        fail_errno(error, "Landlock takes no rules");
    return rules;
}

static gboolean allow(int rules, const char *path, guint64 rights, int open_flags)
{
    PathRule rule = {rights, open(path, O_PATH | O_CLOEXEC | open_flags)};
    struct stat status;
    if (rule.folder < 0)
        return FALSE;
    if (fstat(rule.folder, &status) == 0 && !S_ISDIR(status.st_mode))
        rule.allowed &= RIGHTS_OF_A_FILE;
    gboolean added = syscall(ADD_RULE, rules, RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.folder);
    return added;
}

static gboolean is_within(const char *path, const char *folder)
{
    gsize length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* Landlock can only allow. So a folder above a hidden path gets no rule, and each of its other
 * entries does. A link is not followed: what it leads to has a rule of its own, or is hidden. */
static void allow_around(int rules, const char *path, guint64 rights, const GPtrArray *hidden)
{
    gboolean is_above = FALSE;
    for (guint i = 0; i < hidden->len; i++) {
        if (is_within(path, hidden->pdata[i]))
            return;
        is_above |= is_within(hidden->pdata[i], path);
    }
    if (!is_above) {
        allow(rules, path, rights, O_NOFOLLOW);
        return;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inside = g_build_filename(path, name, NULL);
        allow_around(rules, inside, rights, hidden);
    }
}

static GPtrArray *real_paths(const char *const *paths)
{
    GPtrArray *real = g_ptr_array_new_with_free_func(free);
    for (; *paths; paths++) {
        char *path = realpath(*paths, NULL);
        if (path)
            g_ptr_array_add(real, path);
    }
    return real;
}

static gboolean apply(int rules)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(RESTRICT_SELF, rules, 0) == 0;
}

gboolean sandbox_enter(const char *const *folders, GError **error)
{
    int rules = forbid(everything(), error);
    if (rules < 0)
        return fail_in(error, "the compiler cannot be confined");
    while (*folders && allow(rules, *folders, READ_FILE | READ_DIR, 0))
        folders++;
    gboolean confined =
        (!*folders && apply(rules)) || fail_errno(error, "the compiler cannot be confined");
    close(rules);
    return confined;
}

gboolean sandbox_hide(const char *const *hidden, const char *own, GError **error)
{
    /* Without a rule for REFER, Landlock lets no file move to another folder. */
    guint64 rights = everything().files & (READ_FILE | WRITE_FILE | TRUNCATE | REFER);
    int rules = forbid((Ruleset){rights}, error);
    if (rules < 0)
        return fail_in(error, "the runner cannot be confined");
    g_autoptr(GPtrArray) real = real_paths(hidden);
    allow_around(rules, "/", rights, real);
    allow(rules, own, rights, 0);
    gboolean confined = apply(rules) || fail_errno(error, "the runner cannot be confined");
    close(rules);
    return confined;
}

int sandbox_for_program(const char *folder, const char *const *hidden, GError **error)
{
    /* NCCL and torch.distributed use sockets even within a host. */
    Ruleset forbidden = {everything().files & ~IOCTL_DEV, 0, everything().scopes & SCOPE_SIGNAL};
    int rules = forbid(forbidden, error);
    if (rules < 0)
        return -1;
    g_autoptr(GPtrArray) real = real_paths(hidden);
    guint64 own = forbidden.files & ~(MAKE_CHAR | MAKE_BLOCK);
    guint64 writing = forbidden.files & (WRITE_FILE | TRUNCATE);
    allow(rules, "/", READ_DIR, 0);
    allow_around(rules, "/", READ_FILE | EXECUTE, real);
    allow_around(rules, "/dev", writing, real);
    allow_around(rules, "/dev/shm", own, real);
    /* The driver names its threads there. */
    allow_around(rules, "/proc", writing, real);
    allow(rules, folder, own, 0);
    return rules;
}

gboolean sandbox_apply(int rules)
{
    /* With root's capabilities it could read other processes' environments in spite of Landlock. */
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0 && apply(rules);
}
