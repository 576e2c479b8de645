/* What the preloaded libraries and the launcher share.

   The libraries run inside other people's programs: before main, after vfork, and beside
   sanitizers that intercept libc. So this code allocates nothing, and makes its own system calls.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

#define LAUNCHER "/envgen/watcher/launcher"
/* A link to the running step's directory of the build record. It exists only during a step. */
#define RECORDING "/envgen/run/recording"
/* Set below a compiler's driver: the file to which its processes report what they open. */
#define TRACE_VARIABLE "ENVGEN_TRACE"

/* Text */

size_t length_of(const char *text);
int starts_with(const char *text, const char *start);
int ends_with(const char *text, const char *end);
int equal(const char *one, const char *other);
const char *base_name(const char *path);
/* Appends as much as fits. */
void append(char *text, size_t room, const char *more);
const char *variable(char *const *environment, const char *name);

/* Hashes guard against accidents. A step can write to the cache anyway. */

typedef struct {
  uint64_t low, high;
} Hash;
#define HASH_TEXT 33
void hash_bytes(Hash *hash, const void *bytes, size_t size);
void hash_text(Hash *hash, const char *text);
void spell_hash(Hash hash, char text[HASH_TEXT]);

/* Files */

int open_file(const char *path, int flags);
void close_file(int file);
size_t read_at(int file, uint64_t offset, void *bytes, size_t size);
/* Gives an open file's path, with no link in it. */
int path_of(int file, char path[PATH_MAX]);
/* Finds a program as execvp does. */
int find_program(const char *name, const char *search_path, char found[PATH_MAX]);
int is_system_path(const char *path);

/* Objects, programs and libraries */

typedef struct {
  const char *kind; /* object, program or library */
  int machine;      /* ELF's number for the processor */
  int is_static;
  /* A hash of its code, which stays the same when it is copied, renamed, stripped or patched. */
  char fingerprint[HASH_TEXT];
} Binary;
int read_binary(int file, Binary *binary);

/* The record and a trace are both lists of NAME=VALUE, each with a NUL after it. */

typedef struct {
  const char *name, *value;
} Field;
/* Writes up to four fields in one piece. A field with no name ends them. */
int write_fields(int file, const Field *fields);

typedef struct {
  int events, seen;
} Record;
int open_record(Record *record);
void close_record(Record *record);
/* Tells whether an event is new to this step. It may say so twice, but never misses one. */
int is_new(Record *record, const char *name, const char *value, const char *detail);
