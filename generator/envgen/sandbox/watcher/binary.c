/* Reads an ELF file of any processor, word size and byte order. */
#include "common.h"
#include <elf.h>

#define HASHED_BYTES 4096 /* at each end of a section */

typedef struct {
  int file, is_wide, is_big_endian;
} Elf;

static uint64_t number(const Elf *elf, const unsigned char *at, size_t size) {
  uint64_t value = 0;
  for (size_t n = 0; n < size; n++) value = value << 8 | at[elf->is_big_endian ? n : size - 1 - n];
  return value;
}

#define MEMBER_OF(type, name, bytes) \
  number(elf, bytes + offsetof(type, name), sizeof((type *)0)->name)
#define MEMBER(type, name, bytes) \
  (elf->is_wide ? MEMBER_OF(Elf64_##type, name, bytes) : MEMBER_OF(Elf32_##type, name, bytes))

static int has_interpreter(const Elf *elf, const unsigned char *header) {
  unsigned char segment[sizeof(Elf64_Phdr)];
  for (uint64_t n = 0; n < MEMBER(Ehdr, e_phnum, header); n++) {
    uint64_t offset = MEMBER(Ehdr, e_phoff, header) + n * MEMBER(Ehdr, e_phentsize, header);
    if (read_at(elf->file, offset, segment, sizeof segment) < sizeof(Elf32_Phdr)) return 0;
    if (MEMBER(Phdr, p_type, segment) == PT_INTERP) return 1;
  }
  return 0;
}

/* The hashes of the sections are added, since tools that patch a file reorder them. */
static Hash hash_code(const Elf *elf, const unsigned char *header) {
  unsigned char section[sizeof(Elf64_Shdr)], code[HASHED_BYTES];
  Hash sum, hash;
  sum.low = sum.high = 0;
  for (uint64_t n = 0; n < MEMBER(Ehdr, e_shnum, header); n++) {
    uint64_t offset = MEMBER(Ehdr, e_shoff, header) + n * MEMBER(Ehdr, e_shentsize, header);
    if (read_at(elf->file, offset, section, sizeof section) < sizeof(Elf32_Shdr)) break;
    if (!(MEMBER(Shdr, sh_flags, section) & SHF_EXECINSTR)) continue;
    uint64_t start = MEMBER(Shdr, sh_offset, section), size = MEMBER(Shdr, sh_size, section);
    size_t part = size < sizeof code ? size : sizeof code;
    hash.low = size, hash.high = 0;
    hash_bytes(&hash, code, read_at(elf->file, start, code, part));
    if (size > part) hash_bytes(&hash, code, read_at(elf->file, start + size - part, code, part));
    sum.low += hash.low, sum.high += hash.high;
  }
  return sum;
}

int read_binary(int file, Binary *binary) {
  unsigned char header[sizeof(Elf64_Ehdr)];
  if (read_at(file, 0, header, sizeof header) != sizeof header) return 0;
  if (!starts_with((char *)header, ELFMAG)) return 0;
  Elf format = {file, header[EI_CLASS] == ELFCLASS64, header[EI_DATA] == ELFDATA2MSB};
  const Elf *elf = &format;
  int type = MEMBER(Ehdr, e_type, header);
  binary->machine = MEMBER(Ehdr, e_machine, header);
  binary->is_static = !has_interpreter(elf, header);
  binary->fingerprint[0] = 0;
  if (type == ET_REL) {
    binary->kind = "object";
    return 1;
  }
  binary->kind = type == ET_DYN && binary->is_static ? "library" : "program";
  spell_hash(hash_code(elf, header), binary->fingerprint);
  return 1;
}
