summary: FFTW, for Fourier transforms
providers:
  apt:
    versions: 3.3
    packages: [libfftw3-dev]
  conda:
    versions: 3.3
    packages: [fftw@pin@]
check: |
  cat >main.c <<'END'
  #include <fftw3.h>
  int main(void) {
    double signal[] = {1, 2};
    fftw_complex spectrum[2];
    fftw_execute(fftw_plan_dft_r2c_1d(2, signal, spectrum, FFTW_ESTIMATE));
    return spectrum[0][0] != 3;
  }
  END
  cc main.c -o main $(pkg-config --cflags --libs fftw3)
  ./main
  expect_version "$(pkg-config --modversion fftw3)"
