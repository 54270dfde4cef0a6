; cypress

find:
	; compute, 2 GPRs, stack size 3, 0 bytes of LDS
   0	ALU
		z: MOV T0.Z, 0.0
		w: MOV * T0.W, 0.0
   1	LOOP_START_DX10 @24
   2	ALU
		x: MOV T0.X, 0.0
		y: MOV * T0.Y, T0.Z
   3	LOOP_START_DX10 @15
   4	ALU KC0[CB0:0-32]
		x: MOV * T1.X, T0.Y
		w: LSHL * T0.W (MASKED), PV.X, literal.x
		   2(2.802597e-45)
		z: ADD_INT * T1.Z, KC0[2].Z, PV.W
   5	TEX
		VTX_READ_32x1 T1.___X, T1.Z, 0, #1
   6	ALU_PUSH_BEFORE
		z: SETE_INT * T0.Z (MASKED), T1.W, T0.Z
		x: CNDE_INT T0.X, PV.Z, T0.X, 1
		y: PRED_SETE_INT ExecMask+Pred, T1.W, T0.Z
		w: CNDE_INT * T0.W, PV.Z, T0.W, literal.x
		   5(7.006492e-45)
   7	JUMP @10 POP:1
   8	LOOP_BREAK @14
   9	POP @10 POP:1
  10	ALU_PUSH_BEFORE KC0[CB0:0-32]
		y: ADD_INT * T0.Y, T1.X, 1
		w: PRED_SETGE_INT * ExecMask+Pred, PV.Y, KC0[2].W
  11	JUMP @14 POP:1
  12	LOOP_BREAK @14
  13	POP @14 POP:1
  14	END_LOOP @4
  15	ALU_PUSH_BEFORE
		y: PRED_SETNE_INT * ExecMask+Pred, T0.X, 0.0
  16	JUMP @19 POP:1
  17	LOOP_BREAK @23
  18	POP @19 POP:1
  19	ALU_PUSH_BEFORE KC0[CB0:0-32]
		z: ADD_INT * T0.Z, T0.Z, 1
		y: PRED_SETGE_INT * ExecMask+Pred, PV.Z, KC0[2].W
  20	JUMP @23 POP:1
  21	LOOP_BREAK @23
  22	POP @23 POP:1
  23	END_LOOP @2
  24	ALU_PUSH_BEFORE
		z: PRED_SETE_INT * ExecMask+Pred, T0.W, literal.x
		   5(7.006492e-45)
  25	JUMP @29 POP:1
  26	ALU KC0[CB0:0-32]
		x: LSHR * T0.X, KC0[2].Y, literal.x
		   2(2.802597e-45)
  27	MEM_RAT_CACHELESS STORE_RAW RAT(0) T1.X, T0.X
  28	POP @29 POP:1
  29	NOP END
