; cayman

claim:
	; compute, 2 GPRs, stack size 0, 0 bytes of LDS
   0	ALU KC0[CB0:0-32]
		x: MBCNT_32LO_ACCUM_PREV_INT T0.X (MASKED), -1
		y: MBCNT_32HI_INT T0.Y (MASKED), -1
		w: MULADD_UINT24 * T0.W, SE_ID, literal.x, HW_WAVE_ID
		   256(3.587324e-43)
		x: LSHR T0.X, KC0[2].Y, literal.x
		y: MULADD_UINT24 * T1.Y, PV.W, literal.y, PV.X
		   2(2.802597e-45), 64(8.968310e-44)
		x: MOV * T1.X, 1
   1	MEM_RAT ATOMIC_ADD_RTN RAT(0) T1.XYZW, T0.X ACK MARK
   2	WAIT_ACK
   3	TEX
		VTX_READ_32x1 T0.___X, T1.Y, 0, #160
   4	ALU KC0[CB0:0-32]
		x: MULLO_INT T0.X (MASKED), KC0[2].W, T0.W
		y: MULLO_INT T0.Y (MASKED), KC0[2].W, T0.W
		z: MULLO_INT T0.Z (MASKED), KC0[2].W, T0.W
		w: MULLO_INT * T0.W (MASKED), KC0[2].W, T0.W
		w: ADD_INT * T0.W (MASKED), KC0[2].Z, PV.Z
		x: LSHR T0.X, PV.W, literal.x
		z: LSHL * T0.Z (MASKED), PV.W, literal.y
		   2(2.802597e-45), 3(4.203895e-45)
		x: LSHL T1.X, 1, PV.Z
		w: LSHL * T1.W, literal.x, PV.Z
		   255(3.573311e-43)
   5	MEM_RAT MSKOR RAT(0) T1.XYZW, T0.X ACK MARK
   6	CF_END
   7	NOP
