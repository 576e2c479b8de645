// float dot_avx(const float *a, const float *b, size_t count), for a count that 8 divides.
        .intel_syntax noprefix
        .text
        .globl  dot_avx
        .type   dot_avx, @function
dot_avx:
        vxorps  ymm0, ymm0, ymm0
        test    rdx, rdx
        jz      .Lsum
.Lnext:
        vmovups ymm1, YMMWORD PTR [rdi + rdx*4 - 32]
        vmulps  ymm1, ymm1, YMMWORD PTR [rsi + rdx*4 - 32]
        vaddps  ymm0, ymm0, ymm1
        sub     rdx, 8
        jnz     .Lnext
.Lsum:
        vextractf128 xmm1, ymm0, 1
        vaddps  xmm0, xmm0, xmm1
        vhaddps xmm0, xmm0, xmm0
        vhaddps xmm0, xmm0, xmm0
        vzeroupper
        ret
        .size   dot_avx, . - dot_avx

        .section .note.GNU-stack, "", @progbits
