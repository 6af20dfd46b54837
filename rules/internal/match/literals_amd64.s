//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x;      \
	VPBROADCASTD x, y

// LOOK_UP puts the cells of two trigrams into bytes i and i+2 of x. Loads are what is scarce, so one fetches both.
#define LOOK_UP(offset, i, x) \
	MOVL    (workspace_trigrams+offset)(DI)(BX*2), AX; \
	MOVWLZX AX, DX;                                    \
	SHRL    $16, AX;                                   \
	VPINSRB $(i), (R8)(DX*1), x, x;                    \
	VPINSRB $(i+2), (R8)(AX*1), x, x

// LOOK_UP_FOUR does so from byte i on, in each half of a vector, whose even trigrams are stored before its odd ones.
#define LOOK_UP_FOUR(i) \
	LOOK_UP(i, i, X0);      \
	LOOK_UP(16+i, i, X1);   \
	LOOK_UP(32+i, i+1, X0); \
	LOOK_UP(48+i, i+1, X1)

// PASSES has a bit for each byte of a vector at which the filter passes.
#define PASSES(offset, result) \
	VMOVDQU   (workspace_cells+30+offset)(DI)(BX*1), Y0;     \
	VPADDB    Y0, Y0, Y0;                                    \
	VPOR      Y15, Y0, Y0;                                   \
	VPAND     (workspace_cells+31+offset)(DI)(BX*1), Y0, Y0; \
	VPADDB    Y0, Y0, Y0;                                    \
	VPOR      Y15, Y0, Y0;                                   \
	VPAND     (workspace_cells+32+offset)(DI)(BX*1), Y0, Y0; \
	VPAND     Y14, Y0, Y0;                                   \
	VPCMPGTB  Y13, Y0, Y0;                                   \
	VPMOVMSKB Y0, result

// LIST takes the lowest bit off AX, and writes its offset.
#define LIST(i) \
	TZCNTQ AX, DX;        \
	ADDL   BX, DX;        \
	MOVW   DX, (2*i)(R9); \
	BLSRQ  AX, AX

// func listEnds(filter *[32768]uint8, text *byte, n int, space *workspace) (count int)
//
// The three steps are loops of their own, as a load waits long for narrower stores just before it.
TEXT ·listEnds(SB), NOSPLIT, $0-40
	MOVQ filter+0(FP), R8
	MOVQ text+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ space+24(FP), DI

	SPLAT(0x1f1f1f1f, X15, Y15)
	SPLAT(0x20012001, X14, Y14) // joins two bytes of five bits
	SPLAT(0x001f001f, X13, Y13)
	SPLAT(0x1f001f00, X12, Y12)
	XORL BX, BX

trigrams:
	VPAND      -2(SI)(BX*1), Y15, Y0
	VPAND      -1(SI)(BX*1), Y15, Y1
	VPAND      (SI)(BX*1), Y13, Y2
	VPAND      (SI)(BX*1), Y12, Y3
	VPMADDUBSW Y14, Y0, Y0
	VPMADDUBSW Y14, Y1, Y1
	VPSLLW     $10, Y2, Y2
	VPSLLW     $2, Y3, Y3
	VPOR       Y2, Y0, Y0
	VPOR       Y3, Y1, Y1
	VMOVDQU    Y0, workspace_trigrams(DI)(BX*2)
	VMOVDQU    Y1, (workspace_trigrams+32)(DI)(BX*2)
	ADDQ       $32, BX
	CMPQ       BX, CX
	JB         trigrams

	XORL BX, BX

cells:
	VPXOR X0, X0, X0 // or each vector waits for the one before
	VPXOR X1, X1, X1
	LOOK_UP_FOUR(0)
	LOOK_UP_FOUR(4)
	LOOK_UP_FOUR(8)
	LOOK_UP_FOUR(12)
	VMOVDQU X0, (workspace_cells+32)(DI)(BX*1)
	VMOVDQU X1, (workspace_cells+48)(DI)(BX*1)
	ADDQ $32, BX
	CMPQ BX, CX
	JB   cells

	SPLAT((const_firstBits*0x01010101), X15, Y15)
	SPLAT((const_lastBits*0x01010101), X14, Y14)
	VPXOR Y13, Y13, Y13
	XORL  R8, R8
	XORL  BX, BX

ends:
	PASSES(0, AX)
	PASSES(32, DX)
	SHLQ    $32, DX
	ORQ     DX, AX
	LEAQ    workspace_ends(DI)(R8*2), R9
	POPCNTQ AX, DX
	ADDQ    DX, R8

	// Three are written whether there are so many or not, as a branch for each could not be predicted.
more:
	LIST(0)
	LIST(1)
	LIST(2)
	LEAQ 6(R9), R9
	JNZ  more // on the flags of the last LIST, which LEAQ keeps
	ADDQ $64, BX
	CMPQ BX, CX
	JB   ends

	MOVQ R8, count+32(FP)
	VZEROUPPER
	RET
