/* The compile cache.

   A key names a command: the compiler, its arguments, its variables and its sources. Each entry
   below a key holds the outputs of one run, with a condition for every path that the compiler read
   or looked for. An entry is used only if all its conditions hold, so a header that newly exists
   and a file that the assembler includes count like any other input.

   Hashes of variables stand for their values, which may be secret.

   An entry is its fields, an empty field, the bytes of each blob, and a hash of all that. */
#include "launcher.h"
#include <dirent.h>
#include <errno.h>
#include <sys/time.h>

#define FORMAT "2"
#define MOST_ENTRIES 32 /* for one key: environments, times versions of its headers */

static int is_later(struct timespec one, struct timespec other) {
  return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

/* Keys */

static int is_unchanged(const char *path) {
  static struct stat setup;
  struct stat status;
  if (!setup.st_ino && stat(SETTINGS, &setup)) return 0;
  return !stat(path, &status) && !is_later(status.st_ctim, setup.st_ctim);
}

static List mounts; /* the project's, from the settings */

/* Whether a file is as the image has it, and so is covered by the lock. */
static int is_from_image(const char *path) {
  EACH(mount, mounts)
    if (starts_with(path, mount) && (!path[strlen(mount)] || path[strlen(mount)] == '/')) return 0;
  return is_system_path(path) && is_unchanged(path);
}

/* These count even for a program that reads them without getenv, as the loader and a shell do. */
static int affects_compilers(const char *setting) {
  static const char *const starts[] = {"CPATH=",
                                       "C_INCLUDE_PATH=",
                                       "CPLUS_INCLUDE_PATH=",
                                       "OBJC_INCLUDE_PATH=",
                                       "COMPILER_PATH=",
                                       "OBJCPLUS_INCLUDE_PATH=",
                                       "SOURCE_DATE_EPOCH=",
                                       "DEPENDENCIES_OUTPUT=",
                                       "SUNPRO_DEPENDENCIES=",
                                       "LANG",
                                       "LC_",
                                       "GCC_",
                                       "CCC_",
                                       "CLANG_",
                                       "NVCC_",
                                       "CUDAFE_",
                                       "PTXAS_",
                                       "INCLUDES=",
                                       "SDKROOT=",
                                       "ICX",
                                       "ICPX",
                                       "__INTEL_",
                                       "LD_PRELOAD=",
                                       "LD_AUDIT="};
  for (size_t n = 0; n < sizeof starts / sizeof *starts; n++)
    if (starts_with(setting, starts[n])) return 1;
  return 0;
}

/* These differ between a shell and a test, and decide no output but through another condition. */
static int is_incidental(const char *name) {
  static const char *const names[] = {
      "PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "HOME", "PWD",       "TMPDIR",  "TMP",
      "TEMP", "TEMPDIR",         "MAKEFLAGS",    "TERM", "COLORTERM", "COLUMNS", "LINES"};
  for (size_t n = 0; n < sizeof names / sizeof *names; n++)
    if (equal(name, names[n])) return 1;
  return starts_with(name, "ENVGEN_");
}

/* -march=native means something else on each machine that shares the cache. */
static void hash_processor(Hash *hash) {
  static const char *const starts[] = {"vendor_id", "cpu family", "model", "cache size",
                                       "flags",     "Features",   "CPU "};
  Buffer text = read_rest(open_file("/proc/cpuinfo", O_RDONLY));
  for (char *line; (line = strsep(&text.bytes, "\n")) && *line;)
    for (size_t n = 0; n < sizeof starts / sizeof *starts; n++)
      if (starts_with(line, starts[n])) hash_text(hash, line);
}

/* Fails for a command that the cache must not answer. */
int make_key(const Command *command, List settings, const char *directory, Key *key) {
  const char *cache = first_of(settings, "cache");
  if (!*cache || getenv("CCACHE_DISABLE") || !command->sources.count) return 0;
  if (!has_option(command, "-c -dc --compile --device-c")) return 0;
  mounts = values_of(settings, "mount");
  if (!is_from_image(command->program)) return 0;
  if (!is_unchanged("/var/lib/dpkg/status")) return 0; /* a shell installed packages */
  /* These ask the GPU, a server or any program. */
  if (has_option(command, "native -arch=native --*-arch*=native -fmodule-mapper* -wrapper"))
    return 0;

  Hash hash = {0, 0};
  const char *identity = command->is_nvcc ? "nvcc-id" : "compiler-id";
  hash_text(&hash, FORMAT);
  hash_text(&hash, first_of(settings, is_own_compiler(command, settings) ? identity : "image"));
  hash_text(&hash, command->program);
  hash_text(&hash, base_name(command->argv.items[0]));
  hash_text(&hash, hides_directory() ? "" : directory);
  hash_text(&hash, get_current_dir_name() ?: ""); /* $PWD, which goes into debug information */
  EACH(argument, command->arguments) hash_text(&hash, argument);
  if (has_option(command, "*=native* *-x[Hh]ost*")) hash_processor(&hash);
  List variables = {0};
  EACH(setting, (List){environ})
    if (affects_compilers(setting)) add(&variables, setting);
  sort_unique(&variables);
  EACH(setting, variables) hash_text(&hash, setting);
  EACH(source, command->sources) {
    Buffer text;
    if (!read_whole(source, &text)) return 0;
    hash_bytes(&hash, text.bytes, text.size);
    free(text.bytes);
  }
  char name[HASH_TEXT];
  spell_hash(hash, name);
  key->directory = format("%s/%.2s/%s", cache, name, name + 2);
  return 1;
}

/* Conditions. Each is a field KIND=SUBJECT, and then a field that holds the subject's state. */

static char *spelled(Hash hash) {
  char text[HASH_TEXT];
  spell_hash(hash, text);
  return strdup(text);
}

static char *state_of_contents(const char *path, int *has_pragma_once) {
  Buffer text;
  Hash hash = {0, 0};
  if (!read_whole(path, &text)) return "unreadable";
  hash_bytes(&hash, text.bytes, text.size);
  if (has_pragma_once) *has_pragma_once = !!memmem(text.bytes, text.size, "once", 4);
  free(text.bytes);
  return spelled(hash);
}

static char *state_of_listing(const char *path) {
  List names = {0};
  Hash hash = {0, 0};
  DIR *directory = opendir(path);
  if (!directory) return "unreadable";
  for (struct dirent *entry; (entry = readdir(directory));) add(&names, strdup(entry->d_name));
  closedir(directory);
  sort_unique(&names);
  EACH(name, names) hash_text(&hash, name);
  return spelled(hash);
}

/* The first page of a program or library has its layout and its build id. */
static char *state_of_code(const char *path) {
  char page[4096];
  struct stat status;
  Hash hash = {0, 0};
  if (!is_from_image(path) || stat(path, &status)) return "foreign";
  int file = open_file(path, O_RDONLY);
  hash.low = status.st_size;
  hash_bytes(&hash, page, read_at(file, 0, page, sizeof page));
  close(file);
  return spelled(hash);
}

static char *state_of_variable(const char *name) {
  Hash hash = {0, 0};
  if (!getenv(name)) return "unset";
  hash_text(&hash, getenv(name));
  return spelled(hash);
}

static char *find_in(const char *search_path, const char *name) {
  char *directories = getenv(search_path) ? strdup(getenv(search_path)) : NULL;
  for (char *directory; (directory = strsep(&directories, ":"));) {
    char *path = format("%s/%s", *directory ? directory : ".", name);
    if (!access(path, R_OK)) return path;
  }
  return "";
}

/* Under `#pragma once`, two equal headers are one to clang if they are one file, and to gcc if they
   have one time. The subject is their paths, with a newline between them. */
static char *state_of_twins(const char *paths) {
  struct stat one, other;
  char *second = strdup(paths), *first = strsep(&second, "\n");
  if (!second || stat(first, &one) || stat(second, &other)) return "absent";
  if (one.st_ino == other.st_ino && one.st_dev == other.st_dev) return "one file";
  return one.st_mtime == other.st_mtime ? "one time" : "apart";
}

static char *state_of(const char *condition) {
  const char *subject = strchrnul(condition, '=');
  if (!*subject++) return "";
  char found[PATH_MAX];
  struct stat status;
  if (value_of(condition, "contents")) return state_of_contents(subject, NULL);
  if (value_of(condition, "listing")) return state_of_listing(subject);
  if (value_of(condition, "code")) return state_of_code(subject);
  if (value_of(condition, "variable")) return state_of_variable(subject);
  if (value_of(condition, "twins")) return state_of_twins(subject);
  if (value_of(condition, "on-loader-path")) return find_in("LD_LIBRARY_PATH", subject);
  if (value_of(condition, "on-library-path")) return find_in("LIBRARY_PATH", subject);
  if (value_of(condition, "on-path")) {
    find_program(subject, getenv("PATH"), found);
    return strdup(found);
  }
  if (stat(subject, &status)) return "absent";
  return S_ISDIR(status.st_mode) ? "directory" : status.st_mode & S_IXUSR ? "program" : "file";
}

static void put_condition(Buffer *entry, const char *kind, const char *subject, const char *state) {
  put_field(entry, kind, subject);
  put_field(entry, "is", state ? state : state_of(format("%s=%s", kind, subject)));
}

static int conditions_hold(List fields) {
  for (size_t n = 1; n < fields.count; n++) {
    const char *state = value_of(fields.items[n], "is");
    if (state && !equal(state, state_of(fields.items[n - 1]))) return 0;
  }
  return 1;
}

/* A file that changed while the compiler ran may not be the one that it saw. */
static int is_too_new(const char *path, const Run *run) {
  struct stat status;
  return !stat(path, &status) && !S_ISDIR(status.st_mode) && is_later(status.st_ctim, run->started);
}

static List unique_values(List fields, const char *name) {
  List values = values_of(fields, name);
  sort_unique(&values);
  return values;
}

static int is_temporary(const char *path) {
  const char *directory = getenv("TMPDIR");
  return starts_with(path, "/tmp/") || (directory && *directory && starts_with(path, directory));
}

static int is_the_kernels(const char *path) {
  if (starts_with(path, "/proc/self/cwd/")) return 0;
  return starts_with(path, "/proc/") || starts_with(path, "/sys/") || equal(path, "/dev/null") ||
         equal(path, "/dev/urandom");
}

static int put_inputs(Buffer *entry, const Run *run) {
  List once = {0}, states = {0};
  /* The project's files come first, since they are the ones that change. */
  for (int of_system = 0; of_system < 2; of_system++) {
    EACH(path, run->inputs) {
      int has_pragma_once = 0;
      if (is_system_path(path) != of_system) continue;
      const char *state = state_of_contents(path, of_system ? NULL : &has_pragma_once);
      if (is_too_new(path, run)) return 0;
      put_condition(entry, "contents", path, state);
      if (!has_pragma_once) continue;
      for (size_t n = 0; n < once.count; n++)
        if (equal(states.items[n], state))
          put_condition(entry, "twins", format("%s\n%s", once.items[n], path), NULL);
      add(&once, path);
      add(&states, state);
    }
  }
  return 1;
}

/* The key covers the image's programs. Another may do anything, such as ask a server. */
static int put_programs(Buffer *entry, const Run *run) {
  List programs = unique_values(run->trace, "program"),
       libraries = unique_values(run->trace, "library");
  List code = {0};
  extend(&code, programs);
  extend(&code, libraries);
  EACH(path, code) {
    if (!is_from_image(path)) return 0;
    put_condition(entry, "code", path, NULL);
  }
  EACH(path, libraries) put_condition(entry, "on-loader-path", base_name(path), NULL);
  put_condition(entry, "on-library-path", "specs",
                NULL); /* gcc looks there even when it does not link */
  EACH(name, unique_values(run->trace, "searched")) put_condition(entry, "on-path", name, NULL);
  EACH(name, unique_values(run->trace, "variable"))
    if (!is_incidental(name)) put_condition(entry, "variable", name, NULL);
  return programs.count > 0;
}

/* Fails if the run depended on something that no condition can state. */
static int put_conditions(Buffer *entry, const Run *run) {
  List written = values_of(run->trace, "wrote"), changed = values_of(run->trace, "changed");
  if (values_of(run->trace, "untraced").count) return 0;
  EACH(path, changed)
    if (holds(run->outputs, path) && !holds(unique_values(run->trace, "wrote"), path)) return 0;
  extend(&written, changed);
  sort_unique(&written);
  EACH(path, written)
    if (starts_with(path, "/dev/") && !is_the_kernels(path)) return 0;
  if (!put_inputs(entry, run)) return 0;

  List sought = values_of(run->trace, "sought");
  EACH(path, unique_values(run->trace, "missed")) {
    if (holds(written, path) || is_the_kernels(path)) continue;
    if (!access(path, F_OK)) return 0; /* it has appeared since, as a directory of headers may */
    add(&sought, path);
  }
  EACH(path, unique_values(run->trace, "read")) {
    struct stat status;
    if (holds(run->inputs, path) || holds(written, path) || is_the_kernels(path)) continue;
    if (stat(path, &status) ? !is_temporary(path) : !S_ISDIR(status.st_mode)) return 0;
    add(&sought, path);
  }
  sort_unique(&sought);
  EACH(path, sought) {
    if (holds(run->inputs, path) || holds(written, path) || is_the_kernels(path)) continue;
    if (is_too_new(path, run)) return 0;
    put_condition(entry, "kind", path, NULL);
  }
  EACH(path, unique_values(run->trace, "listed")) {
    struct stat status;
    /* nvcc lists the temporary directory to remove its own files. */
    if (is_the_kernels(path) || equal(path, "/tmp") || equal(path, getenv("TMPDIR") ?: ""))
      continue;
    if (stat(path, &status) || is_later(status.st_ctim, run->started)) return 0;
    put_condition(entry, "listing", path, NULL);
  }
  return put_programs(entry, run);
}

/* Entries */

static int write_file(const char *path, const char *bytes, size_t size) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  return file >= 0 && write_all(file, bytes, size) & !close(file);
}

/* Reads the fields at the start of an entry, and gives the offset of its blobs, or 0. */
static size_t read_fields(Buffer entry, List *fields) {
  const char *end = memmem(entry.bytes, entry.size, "\0", 2);
  if (!end) return 0;
  *fields = fields_of((Buffer){entry.bytes, end - entry.bytes});
  return end - entry.bytes + 2;
}

static int is_whole(Buffer entry) {
  Hash hash = {0, 0};
  if (entry.size < sizeof hash) return 0;
  hash_bytes(&hash, entry.bytes, entry.size - sizeof hash);
  return !memcmp(&hash, entry.bytes + entry.size - sizeof hash, sizeof hash);
}

static int use_entry(Buffer entry, Run *run) {
  List fields;
  size_t at = read_fields(entry, &fields);
  if (!at || !conditions_hold(fields) || !is_whole(entry)) return 0;
  List sizes = values_of(fields, "blob"), outputs = values_of(fields, "output");
  if (sizes.count != outputs.count + 2) return 0;
  for (size_t n = 0; n < sizes.count; n++) {
    Buffer blob = {entry.bytes + at, strtoull(sizes.items[n], NULL, 10)};
    if (blob.size > entry.size - at) return 0;
    at += blob.size;
    if (n < 2) {
      *(n ? &run->err : &run->out) = blob;
      continue;
    }
    unlink(outputs.items[n - 2]); /* it may be a hard link */
    if (!write_file(outputs.items[n - 2], blob.bytes, blob.size)) return 0;
  }
  run->outputs = outputs;
  run->inputs = values_of(fields, "contents");
  EACH(field, fields)
    if (value_of(field, "child") || value_of(field, "child-argument")) add(&run->children, field);
  return 1;
}

static int newest_first(const void *one, const void *other) {
  struct stat first = {0}, second = {0};
  stat(*(char *const *)one, &first);
  stat(*(char *const *)other, &second);
  return (first.st_mtime < second.st_mtime) - (first.st_mtime > second.st_mtime);
}

static List entries_of(const Key *key) {
  List paths = {0};
  DIR *directory = opendir(key->directory);
  if (!directory) return paths;
  for (struct dirent *entry; (entry = readdir(directory));)
    if (entry->d_name[0] != '.') add(&paths, format("%s/%s", key->directory, entry->d_name));
  closedir(directory);
  if (paths.count) qsort(paths.items, paths.count, sizeof *paths.items, newest_first);
  return paths;
}

int restore(Key *key, Run *run) {
  EACH(path, entries_of(key)) {
    Buffer entry;
    if (!read_whole(path, &entry)) continue;
    if (use_entry(entry, run)) {
      utimes(path, NULL); /* the entries that were used longest ago are removed first */
      key->name = path;
      return 1;
    }
    free(entry.bytes);
  }
  *run = (Run){0};
  return 0;
}

/* Takes the key's lock until this process ends, and tells whether another had it first. So a second
   environment with the same compilation waits for the first, and then has a hit. */
int wait_for_others(const Key *key, List settings) {
  Hash hash = {0, 0};
  hash_text(&hash, key->directory);
  struct flock lock = {.l_type = F_WRLCK, .l_start = hash.low >> 2, .l_len = 1};
  int file = open(format("%s/lock", first_of(settings, "cache")), O_RDWR | O_CLOEXEC);
  return file >= 0 && fcntl(file, F_SETLK, &lock) && !fcntl(file, F_SETLKW, &lock);
}

/* The colours that a terminal got are not for the next reader. */
static Buffer without_colours(Buffer text) {
  Buffer plain = {0};
  for (size_t at = 0; at < text.size; at++) {
    if (starts_with(text.bytes + at, "\033["))
      at += 2 + strspn(text.bytes + at + 2, "0123456789;");
    else
      put(&plain, text.bytes + at, 1);
  }
  return plain;
}

/* clang's precompiled headers and modules hold the times of their sources, and it refuses one whose
   source has another. */
static int holds_times(Buffer output) {
  return starts_with(output.bytes, "CPCH") || memmem(output.bytes, output.size, "__clangast", 10);
}

int store(Key *key, const Run *run, List settings) {
  Buffer entry = {0}, blobs = {0};
  if (run->status || !run->outputs.count || !put_conditions(&entry, run)) return 0;
  Hash name = {0, 0}, checksum = {0, 0};
  hash_bytes(&name, entry.bytes, entry.size);
  EACH(field, run->children) put(&entry, field, strlen(field) + 1);
  put_fields(&entry, "output", run->outputs);
  for (size_t n = 0; n < run->outputs.count + 2; n++) {
    Buffer blob = n == 0 ? run->out : isatty(2) && n == 1 ? without_colours(run->err) : run->err;
    if (n >= 2 && (!read_whole(run->outputs.items[n - 2], &blob) || holds_times(blob))) return 0;
    put_field(&entry, "blob", format("%zu", blob.size));
    put(&blobs, blob.bytes, blob.size);
  }
  put(&entry, "", 1);
  put(&entry, blobs.bytes, blobs.size);
  hash_bytes(&checksum, entry.bytes, entry.size);
  put(&entry, &checksum, sizeof checksum);

  List old = entries_of(key);
  for (size_t n = MOST_ENTRIES - 1; n < old.count; n++) unlink(old.items[n]);
  umask(0); /* tests and shells run as different users */
  mkdir(format("%.*s", (int)(base_name(key->directory) - key->directory), key->directory), 0777);
  mkdir(key->directory, 0777);
  char *aside = format("%s/.XXXXXX", key->directory);
  int file = mkstemp(aside);
  key->name = format("%s/%s", key->directory, spelled(name));
  if (file >= 0 && !fchmod(file, 0666) && write_all(file, entry.bytes, entry.size) &&
      !close(file) && !rename(aside, key->name))
    return 1;
  unlink(aside);
  return 0;
}

static void append_line(const char *path, const char *line) {
  int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file >= 0) write_all(file, line, strlen(line));
}

/* `used` tells which entries to carry to other machines, and `sizes` when the cache is too large.
 */
void note_use(const Key *key, List settings, int is_new_entry) {
  const char *cache = first_of(settings, "cache");
  struct stat status;
  if (stat(key->name, &status)) return;
  long long size = status.st_size;
  append_line(RECORDING "/used", format("%s %lld\n", key->name + strlen(cache) + 1, size));
  if (is_new_entry) append_line(format("%s/sizes", cache), format("%lld\n", size));
}
