/* Lists, buffers and whole files, for the launcher. */
#include "launcher.h"
#include <errno.h>
#include <stdarg.h>

static void *grown(void *memory, size_t size) {
  if (!(memory = realloc(memory, size))) abort();
  return memory;
}

void add(List *list, const char *item) {
  if (list->count + 2 > list->room)
    list->items = grown(list->items, (list->room = 2 * list->room + 16) * sizeof item);
  list->items[list->count++] = (char *)item;
  list->items[list->count] = NULL;
}

void extend(List *list, List more) {
  EACH(item, more) add(list, item);
}

static int compare(const void *one, const void *other) {
  return strcmp(*(char *const *)one, *(char *const *)other);
}

void sort_unique(List *list) {
  if (!list->count) return;
  qsort(list->items, list->count, sizeof *list->items, compare);
  size_t kept = 1;
  for (size_t n = 1; n < list->count; n++)
    if (!equal(list->items[n], list->items[kept - 1])) list->items[kept++] = list->items[n];
  list->items[list->count = kept] = NULL;
}

int holds(List sorted, const char *item) {
  return sorted.count && bsearch(&item, sorted.items, sorted.count, sizeof item, compare);
}

static void reserve(Buffer *buffer, size_t more) {
  if (buffer->size + more >= buffer->room)
    buffer->bytes = grown(buffer->bytes, buffer->room = 2 * buffer->size + more + 1);
}

void put(Buffer *buffer, const void *bytes, size_t size) {
  reserve(buffer, size);
  if (size) memcpy(buffer->bytes + buffer->size, bytes, size);
  buffer->bytes[buffer->size += size] = 0;
}

void put_field(Buffer *buffer, const char *name, const char *value) {
  put(buffer, name, strlen(name));
  put(buffer, "=", 1);
  put(buffer, value, strlen(value) + 1);
}

void put_fields(Buffer *buffer, const char *name, List values) {
  EACH(value, values) put_field(buffer, name, value);
}

List fields_of(Buffer buffer) {
  List fields = {0};
  for (size_t at = 0; at < buffer.size; at += strlen(buffer.bytes + at) + 1)
    add(&fields, buffer.bytes + at);
  return fields;
}

const char *value_of(const char *field, const char *name) {
  size_t length = strlen(name);
  return !strncmp(field, name, length) && field[length] == '=' ? field + length + 1 : NULL;
}

List values_of(List fields, const char *name) {
  List values = {0};
  EACH(field, fields)
    if (value_of(field, name)) add(&values, value_of(field, name));
  return values;
}

const char *first_of(List fields, const char *name) {
  const char *value = variable(fields.items, name);
  return value ? value : "";
}

char *format(const char *pattern, ...) {
  char *text;
  va_list values;
  va_start(values, pattern);
  if (vasprintf(&text, pattern, values) < 0) abort();
  va_end(values);
  return text;
}

Buffer read_rest(int file) {
  Buffer buffer = {0};
  for (ssize_t count = 1; count > 0; buffer.size += count > 0 ? count : 0) {
    reserve(&buffer, 32768);
    count = read(file, buffer.bytes + buffer.size, buffer.room - buffer.size - 1);
  }
  buffer.bytes[buffer.size] = 0;
  return buffer;
}

/* Fails for anything but a regular file: reading a pipe would take its data from the compiler. */
int read_whole(const char *path, Buffer *contents) {
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode)) return 0;
  int file = open_file(path, O_RDONLY);
  if (file < 0) return 0;
  *contents = read_rest(file);
  close(file);
  return 1;
}

int write_all(int file, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = write(file, (const char *)bytes + done, size - done);
    if (count < 0 && errno != EINTR) return 0;
    if (count > 0) done += count;
  }
  return 1;
}
