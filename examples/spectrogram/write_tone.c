/* Writes a second of 1250 Hz to the file that the argument names. */
#include <math.h>
#include <sndfile.h>

int main(int argc, char **argv) {
  SF_INFO info = {.samplerate = 8000, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
  SNDFILE *file = argc == 2 ? sf_open(argv[1], SFM_WRITE, &info) : NULL;
  if (!file) return 1;
  for (int i = 0; i < info.samplerate; ++i) {
    const double sample = 0.5 * sin(2 * M_PI * 1250 * i / info.samplerate);
    sf_write_double(file, &sample, 1);
  }
  return sf_close(file);
}
