/* The parts of the launcher. It is a short-lived program, and frees nothing. */
#include "common.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SETTINGS "/envgen/watcher-settings" /* sandbox/watcher/__init__.py says what it holds */

/* lists.c */

typedef struct {
  char **items;
  size_t count, room;
} List; /* ends with NULL, once it has an item */
#define EACH(item, list) for (char **at_ = (list).items, *item; at_ && (item = *at_); at_++)
void add(List *list, const char *item);
void extend(List *list, List more);
void sort_unique(List *list);
int holds(List sorted, const char *item);

typedef struct {
  char *bytes;
  size_t size, room;
} Buffer; /* has a NUL after its bytes */
void put(Buffer *buffer, const void *bytes, size_t size);
void put_field(Buffer *buffer, const char *name, const char *value);
void put_fields(Buffer *buffer, const char *name, List values);
List fields_of(Buffer buffer);
/* Gives the value of a field if it has this name. */
const char *value_of(const char *field, const char *name);
List values_of(List fields, const char *name);
const char *first_of(List fields, const char *name); /* or an empty string */

char *format(const char *pattern, ...);
Buffer read_rest(int file);
int read_whole(const char *path, Buffer *contents);
int write_all(int file, const void *bytes, size_t size);

/* command.c */

typedef struct {
  const char *program; /* its real path */
  List argv;           /* as it will get them */
  List arguments;      /* without its name, and with response files expanded */
  List sources;
  int is_nvcc, is_linker;
  int has_c, has_cxx, has_cuda; /* the languages of its sources */
  int has_work;                 /* it names a file, unlike `gcc --version` */
} Command;
void read_command(Command *command);
int matches(const char *text, const char *patterns);
int has_option(const Command *command, const char *patterns);
int hides_directory(void);
int is_probe(const Command *command, List settings, const char *directory);

/* flags.c */

int is_own_compiler(const Command *command, List settings);
void apply_axes(Command *command, List settings, int is_host_compiler);

/* run.c */

typedef struct {
  int status;  /* as waitpid gives it */
  List trace;  /* the fields that its processes reported */
  List inputs; /* the files that it read, less its own temporary ones */
  List outputs;
  List children;   /* the fields that describe the compilers which it ran */
  Buffer out, err; /* what it printed, if that was captured */
  struct timespec started;
} Run;
void become(const Command *command);
void run_traced(const Command *command, int captures, Run *run);

/* cache.c */

typedef struct {
  char *directory, *name;
} Key;
int make_key(const Command *command, List settings, const char *directory, Key *key);
int restore(Key *key, Run *run);
int wait_for_others(const Key *key, List settings);
int store(Key *key, const Run *run, List settings);
void note_use(const Key *key, List settings, int is_new_entry);
