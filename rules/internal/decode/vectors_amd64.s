//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x;      \
	VPBROADCASTB x, y

// AMONG marks the bytes of text that a table by their low bits has.
#define AMONG(table, text, result) \
	VPSHUFB  text, table, result; \
	VPCMPEQB text, result, result

// SQUEEZE writes those of the low eight bytes of x that the low byte of AX keeps, and moves on to the next.
#define SQUEEZE(x) \
	MOVBLZX AX, DX;                             \
	SHRL    $8, AX;                             \
	VMOVQ   escapeTables_squeeze(R8)(DX*8), X6; \
	VPSHUFB X6, x, X6;                          \
	VMOVQ   X6, (DI);                           \
	POPCNTL DX, DX;                             \
	ADDQ    DX, DI

// func undoShortEscapes(out, source *byte, n int, tables *escapeTables) (read, written int)
//
// A backslash goes if a letter or a mark follows, and a letter after one becomes its control.
TEXT ·undoShortEscapes(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ source+8(FP), SI
	MOVQ n+16(FP), R9
	MOVQ tables+24(FP), R8

	SPLAT(0x5c, X15, Y15) // backslash
	SPLAT(const_escape, X14, Y14)
	VBROADCASTI128 escapeTables_letters(R8), Y13
	VBROADCASTI128 escapeTables_controls(R8), Y12
	VBROADCASTI128 escapeTables_marks(R8), Y11
	VBROADCASTI128 escapeTables_numbers(R8), Y10
	XORL           BX, BX

next:
	VMOVDQU  (SI)(BX*1), Y0
	VMOVDQU  1(SI)(BX*1), Y1
	VPCMPEQB Y15, Y0, Y2

	// AX: the bytes to keep.
	AMONG(Y13, Y1, Y3)
	AMONG(Y11, Y1, Y4)
	VPOR      Y4, Y3, Y3
	VPAND     Y2, Y3, Y3
	VPMOVMSKB Y3, AX
	NOTL      AX

	// CX: the bytes to stop at.
	AMONG(Y10, Y1, Y3)
	VPAND     Y2, Y3, Y3
	VPCMPEQB  Y14, Y0, Y4
	VPOR      Y4, Y3, Y3
	VPMOVMSKB Y3, CX

	AMONG(Y13, Y0, Y3)
	VPCMPEQB  -1(SI)(BX*1), Y15, Y4
	VPAND     Y4, Y3, Y3
	VPSHUFB   Y0, Y12, Y4
	VPBLENDVB Y3, Y4, Y0, Y0

	TESTL CX, CX
	JNZ   stop
	ADDQ  $32, BX

write:
	VEXTRACTI128 $1, Y0, X2
	VPSRLDQ      $8, X0, X1
	VPSRLDQ      $8, X2, X3
	SQUEEZE(X0)
	SQUEEZE(X1)
	SQUEEZE(X2)
	SQUEEZE(X3)
	CMPQ         BX, R9
	JB           next

	SUBQ out+0(FP), DI
	MOVQ BX, read+32(FP)
	MOVQ DI, written+40(FP)
	VZEROUPPER
	RET

stop:
	BSFL CX, CX
	ADDQ CX, BX
	MOVL $1, DX
	SHLL CX, DX
	DECL DX
	ANDL DX, AX
	XORL R9, R9
	JMP  write

// JOIN makes one bit of each byte of Y4 and Y5.
#define JOIN(result) \
	VPMOVMSKB Y4, result; \
	VPMOVMSKB Y5, DX;     \
	SHLQ      $32, DX;    \
	ORQ       DX, result

// MEMBERS has a bit for each byte of Y0 and Y1 that is in set. Y2 and Y3 have the bits to test.
#define MEMBERS(set, result) \
	VPSHUFB  Y0, set, Y4; \
	VPSHUFB  Y1, set, Y5; \
	VPAND    Y2, Y4, Y4;  \
	VPAND    Y3, Y5, Y5;  \
	VPCMPEQB Y2, Y4, Y4;  \
	VPCMPEQB Y3, Y5, Y5;  \
	JOIN(result)

// FOLLOWED keeps the bits of result that have one of other this many bytes on.
#define FOLLOWED(result, other, distance) \
	MOVQ other, DX;     \
	SHRQ $distance, DX; \
	ANDQ DX, result

// func nextSuspectAVX2(source []byte, from int, tables *suspectTables) (at int, found bool)
//
// Of 64 bytes, the first and the last fifteen are only context, so each step is 48.
TEXT ·nextSuspectAVX2(SB), NOSPLIT, $0-49
	MOVQ source_base+0(FP), SI
	MOVQ source_len+8(FP), CX
	MOVQ from+24(FP), BX
	MOVQ tables+32(FP), R8
	SUBQ $63, CX

	VBROADCASTI128 (suspectTables_places+0)(R8), Y15
	VBROADCASTI128 (suspectTables_places+16)(R8), Y14
	VBROADCASTI128 (suspectTables_places+32)(R8), Y13
	VBROADCASTI128 (suspectTables_places+48)(R8), Y12
	VBROADCASTI128 suspectTables_bitOf(R8), Y11
	SPLAT(0x0f, X10, Y10)
	SPLAT(const_zlibStart, X9, Y9)
	JMP            test

window:
	VMOVDQU -1(SI)(BX*1), Y0
	VMOVDQU 31(SI)(BX*1), Y1
	VPSRLW  $4, Y0, Y2
	VPSRLW  $4, Y1, Y3
	VPAND   Y10, Y2, Y2
	VPAND   Y10, Y3, Y3
	VPSHUFB Y2, Y11, Y2
	VPSHUFB Y3, Y11, Y3

	// R11: base64. R13: sixteen characters of it.
	MEMBERS(Y12, R11)
	MOVQ R11, R13
	FOLLOWED(R13, R13, 1)
	FOLLOWED(R13, R13, 2)
	FOLLOWED(R13, R13, 4)
	FOLLOWED(R13, R13, 8)
	MEMBERS(Y15, AX)
	MEMBERS(Y14, R9)
	MEMBERS(Y13, R10)

	// R12: the start of a zlib stream.
	VPCMPEQB Y9, Y0, Y4
	VPCMPEQB Y9, Y1, Y5
	JOIN(R12)
	FOLLOWED(R12, AX, 1)
	LEAQ     (R11)(R11*1), DX
	NOTQ     DX
	ANDQ     DX, R12

	// AX: four quanta of ASCII.
	FOLLOWED(AX, R9, 1)
	FOLLOWED(AX, R10, 2)
	FOLLOWED(AX, AX, 4)
	FOLLOWED(AX, AX, 8)

	ORQ  R12, AX
	ANDQ R13, AX
	SHRQ $1, AX
	JNZ  found

	ADDQ $48, BX

test:
	CMPQ BX, CX
	JLE  window
	MOVQ BX, at+40(FP)
	MOVB $0, found+48(FP)
	VZEROUPPER
	RET

found:
	BSFQ AX, AX
	ADDQ AX, BX
	MOVQ BX, at+40(FP)
	MOVB $1, found+48(FP)
	VZEROUPPER
	RET

// func skipWordsAVX2(source []byte, from int) (at int)
//
// It also reads the four bytes before offset from.
TEXT ·skipWordsAVX2(SB), NOSPLIT, $0-40
	MOVQ source_base+0(FP), SI
	MOVQ source_len+8(FP), CX
	MOVQ from+24(FP), BX
	SUBQ $32, CX

	SPLAT(8, X15, Y15) // text is greater, as a signed byte
	VPCMPEQB Y14, Y14, Y14
	VPSRLW   $8, Y14, Y13
	VPSLLW   $8, Y14, Y12
	JMP      test

words:
	VMOVDQU   (SI)(BX*1), Y0
	VMOVDQU   -4(SI)(BX*1), Y1
	VPCMPGTB  Y15, Y0, Y0
	VPCMPGTB  Y15, Y1, Y1
	VPCMPEQQ  Y14, Y1, Y1
	VPCMPEQQ  Y14, Y0, Y2
	VPCMPEQQ  Y13, Y0, Y3
	VPCMPEQQ  Y12, Y0, Y4
	VPOR      Y2, Y1, Y1
	VPOR      Y4, Y3, Y3
	VPOR      Y3, Y1, Y1
	VPMOVMSKB Y1, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, BX

test:
	CMPQ BX, CX
	JLE  words
	JMP  done

found:
	BSFL AX, AX
	ADDQ AX, BX

done:
	MOVQ BX, at+32(FP)
	VZEROUPPER
	RET

// func skipTextAVX2(source []byte, from int) (at int)
TEXT ·skipTextAVX2(SB), NOSPLIT, $0-40
	MOVQ source_base+0(FP), SI
	MOVQ source_len+8(FP), CX
	MOVQ from+24(FP), BX
	SUBQ $32, CX

	SPLAT(9, X15, Y15) // text is no less, as a signed byte
	JMP test

text:
	VPCMPGTB  (SI)(BX*1), Y15, Y0
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, BX

test:
	CMPQ BX, CX
	JLE  text
	JMP  done

found:
	BSFL AX, AX
	ADDQ AX, BX

done:
	MOVQ BX, at+32(FP)
	VZEROUPPER
	RET

// func narrowAVX2(out, source *byte, n int) (written int)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ source+8(FP), SI
	MOVQ n+16(FP), CX
	SHRQ $1, CX
	XORL BX, BX

	SPLAT(9, X15, Y15)
	VPXOR Y14, Y14, Y14

pairs:
	VMOVDQU      (SI)(BX*2), Y0
	VPSRLW       $8, Y0, Y1
	VEXTRACTI128 $1, Y1, X2
	VPACKUSWB    X2, X1, X1
	VMOVDQU      X1, (DI)(BX*1)

	// AX: the even bytes that are not zero, and the odd ones that are not text.
	VPCMPEQB  Y14, Y0, Y1
	VPCMPGTB  Y0, Y15, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, DX
	NOTL      AX
	ANDL      $0x55555555, AX
	ANDL      $0xaaaaaaaa, DX
	ORL       DX, AX
	JNZ       found
	ADDQ      $16, BX
	CMPQ      BX, CX
	JB        pairs
	JMP       done

found:
	BSFL AX, AX
	SHRL $1, AX
	ADDQ AX, BX

done:
	MOVQ BX, written+24(FP)
	VZEROUPPER
	RET
