/* launcher PROGRAM ARGV0 ARGUMENT...

   Stands before every compiler and linker, where watch.c puts it. It applies the environment's
   axes, answers from the compile cache or runs the real program, and adds it to the build record.
 */
#include "launcher.h"
#include <signal.h>
#include <sys/wait.h>

/* Whether nvcc, or another driver, started this. It is then a part of that command. */
static void join_parent(Command *command, List settings, const char *trace_path) {
  Buffer fields = {0};
  if (command->is_linker ||
      (command->argv.count > 1 && starts_with(command->argv.items[1], "-cc1")))
    become(command);
  if (ends_with(first_of((List){environ}, "ENVGEN_TRACING"), "nvcc"))
    apply_axes(command, settings, 1);
  put_field(&fields, "child", command->program);
  put_fields(&fields, "child-argument", command->arguments);
  write_all(open_file(trace_path, O_WRONLY | O_APPEND), fields.bytes, fields.size);
  become(command);
}

static const char *real(const char *path) {
  const char *resolved = realpath(path, NULL);
  return resolved ? resolved : path;
}

static void put_output(Buffer *fields, const char *path) {
  Binary binary;
  int file = open_file(path, O_RDONLY);
  put_field(fields, "output", path);
  if (read_binary(file, &binary)) {
    put_field(fields, "kind", binary.kind);
    put_field(fields, "machine", format("%d", binary.machine));
    put_field(fields, "fingerprint", binary.fingerprint);
  }
  close(file);
}

/* Thousands of commands read the same headers of the system, so each is noted once for the step. */
static void add_to_record(const Command *command, const char *directory, const Run *run,
                          const char *cache, int probe) {
  Record record;
  Buffer fields = {0}, reads = {0};
  if (!open_record(&record)) return;
  put_field(&fields, "command", command->program);
  put_field(&fields, "name", command->argv.items[0]);
  put_field(&fields, "directory", directory);
  put_fields(&fields, "argument", command->arguments);
  EACH(path, command->sources) put_field(&fields, "source", real(path));
  if (command->has_c) put_field(&fields, "language", "c");
  if (command->has_cxx) put_field(&fields, "language", "c++");
  if (command->has_cuda) put_field(&fields, "language", "cuda");
  if (run->status) put_field(&fields, "failed", "");
  if (probe) put_field(&fields, "probe", "");
  put_field(&fields, "cache", cache);
  EACH(path, run->inputs) {
    if (!is_system_path(path))
      put_field(&fields, "input", hides_directory() ? real(path) : path);
    else if (!probe && is_new(&record, "read", path, ""))
      put_field(&reads, "read", real(path));
  }
  EACH(path, run->outputs) put_output(&fields, path);
  EACH(field, run->children) put(&fields, field, strlen(field) + 1);
  put(&fields, reads.bytes, reads.size);
  write_all(record.events, fields.bytes, fields.size);
}

static int end_as(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  signal(WTERMSIG(status), SIG_DFL);
  raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
  Buffer text = {0};
  if (argc < 3) return 2;
  if (getenv("ENVGEN_NAME_PROGRAM")) return puts(argv[1]) < 0; /* setup asks what a wrapper runs */
  Command command = {.program = argv[1], .argv = {argv + 2, argc - 2}};
  if (getenv("ENVGEN_UNWATCHED")) become(&command); /* envgen asks what some flags mean */
  read_command(&command);
  read_whole(SETTINGS, &text);
  List settings = fields_of(text);
  if (getenv(TRACE_VARIABLE)) join_parent(&command, settings, getenv(TRACE_VARIABLE));
  const char *directory = getcwd(NULL, 0);
  if (!command.has_work || !directory) become(&command);
  apply_axes(&command, settings, 0);

  /* A probe is tiny, and most have a new path each time. */
  int probe = is_probe(&command, settings, directory);
  Key key;
  Run run = {0};
  const char *cache = "";
  if (probe || !make_key(&command, settings, directory, &key)) {
    run_traced(&command, 0, &run);
  } else if (restore(&key, &run) || (wait_for_others(&key, settings) && restore(&key, &run))) {
    cache = "hit";
    note_use(&key, settings, 0);
  } else {
    cache = "miss";
    run_traced(&command, 1, &run);
    if (store(&key, &run, settings)) note_use(&key, settings, 1);
  }
  write_all(1, run.out.bytes, run.out.size);
  write_all(2, run.err.bytes, run.err.size);
  add_to_record(&command, directory, &run, cache, probe);
  return end_as(run.status);
}
