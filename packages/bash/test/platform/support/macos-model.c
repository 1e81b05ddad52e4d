// Makes every program on Linux meet the differences of macOS that a Bash session depends on. Each was
// read in XNU's source. This is a model: it shows how the code copes, not that macOS is like this.
#define _GNU_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define FAIL(code, result) (errno = (code), (result))

static bool starts(const char *path, const char *prefix) {
  return strncmp(path, prefix, strlen(prefix)) == 0;
}

// There is no /proc. ps keeps it, in place of sysctl, and Node may ask for its own path.
static bool is_missing(const char *path) {
  if (!starts(path, "/proc") || strcmp(path, "/proc/self/exe") == 0) return false;
  return strcmp(program_invocation_short_name, "ps") != 0;
}

// A session leader gets a controlling terminal only once, by opening one (open1, in vfs_syscalls.c, and
// TIOCSCTTY, in tty.c).
static int terminal_flags(const char *path, int flags) {
  static pid_t had_terminal;
  if (!starts(path, "/dev/pts/") || (flags & O_NOCTTY) || getsid(0) != getpid()) return flags;
  if (had_terminal == getpid()) return flags | O_NOCTTY;
  had_terminal = getpid();
  return flags;
}

// Returns the descriptor that a path such as /dev/fd/3 or /dev/stdin names, or -1.
static int named_descriptor(const char *path) {
  const char *streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  for (int index = 0; index < 3; index++)
    if (strcmp(path, streams[index]) == 0) return index;
  return starts(path, "/dev/fd/") && isdigit(path[8]) ? atoi(path + 8) : -1;
}

// Opening such a path copies the descriptor, and gives no more access than that has (dupfdopen, in
// kern_descrip.c). Linux would open the file anew.
static int copy_descriptor(int descriptor, int flags) {
  int held = fcntl(descriptor, F_GETFL);
  if (held < 0) return -1;
  if ((held & O_ACCMODE) != O_RDWR && (held & O_ACCMODE) != (flags & O_ACCMODE)) return FAIL(EACCES, -1);
  return fcntl(descriptor, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}

#define OPEN(name)                                                             \
  int name(const char *path, int flags, ...) {                                 \
    va_list rest;                                                              \
    va_start(rest, flags);                                                     \
    mode_t mode = va_arg(rest, mode_t);                                        \
    va_end(rest);                                                              \
    if (is_missing(path)) return FAIL(ENOENT, -1);                             \
    int descriptor = named_descriptor(path);                                   \
    if (descriptor >= 0) return copy_descriptor(descriptor, flags);            \
    return REAL(name)(path, terminal_flags(path, flags), mode);                \
  }
OPEN(open)
OPEN(open64)

DIR *opendir(const char *path) {
  return is_missing(path) ? FAIL(ENOENT, NULL) : REAL(opendir)(path);
}

int faccessat(int folder, const char *path, int mode, int flags) {
  return is_missing(path) ? FAIL(ENOENT, -1) : REAL(faccessat)(folder, path, mode, flags);
}

// /dev/fd/N is a node of devfs: no link, on another device, and no folder to enter (devfs_fdesc_support.c).
ssize_t readlink(const char *path, char *target, size_t size) {
  if (is_missing(path)) return FAIL(ENOENT, -1);
  return starts(path, "/dev/fd") ? FAIL(EINVAL, -1) : REAL(readlink)(path, target, size);
}

int chdir(const char *path) {
  return starts(path, "/dev/fd/") ? FAIL(ENOTDIR, -1) : REAL(chdir)(path);
}

#define STAT(name)                                                             \
  int name(const char *path, struct name *status) {                            \
    if (is_missing(path)) return FAIL(ENOENT, -1);                             \
    int result = REAL(name)(path, status);                                     \
    if (result == 0 && starts(path, "/dev/fd/")) status->st_dev += 1;          \
    return result;                                                             \
  }
STAT(stat)
STAT(stat64)

// There is no limit on file locks.
#define SETRLIMIT(name, type)                                                  \
  int name(__rlimit_resource_t resource, const struct type *limit) {           \
    return resource == RLIMIT_LOCKS ? FAIL(EINVAL, -1) : REAL(name)(resource, limit); \
  }
SETRLIMIT(setrlimit, rlimit)
SETRLIMIT(setrlimit64, rlimit64)

// kqueue hears of a named FIFO only when a write has returned (fifo_write, in fifo_vnops.c). So it
// reports no end, and no writer that is blocked on a full FIFO. libuv notes the same (uv__io_check_fd,
// in kqueue.c), but falls back to select only for what kqueue refuses (uv__stream_try_select, in stream.c).
static unsigned audible(struct epoll_event *event) {
  struct stat status;
  struct statfs system;
  int descriptor = event->data.fd, held = 0;
  if (fstat(descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return event->events;
  if (fstatfs(descriptor, &system) != 0 || system.f_type == PIPEFS_MAGIC) return event->events;
  ioctl(descriptor, FIONREAD, &held);
  bool is_full = held >= fcntl(descriptor, F_GETPIPE_SZ);
  return event->events & ~(EPOLLHUP | (is_full ? EPOLLIN : 0));
}

int epoll_pwait(int poller, struct epoll_event *events, int room, int timeout, const sigset_t *mask) {
  int count = REAL(epoll_pwait)(poller, events, room, timeout, mask), kept = 0;
  for (int index = 0; index < count; index++) {
    events[index].events = audible(&events[index]);
    if (events[index].events != 0) events[kept++] = events[index];
  }
  if (count <= 0 || kept > 0) return count <= 0 ? count : kept;
  // Linux would report the hidden events again at once, so rest, and say that the wait was interrupted.
  usleep(500);
  return FAIL(EINTR, -1);
}
