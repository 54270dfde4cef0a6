package ssa

// Intrinsic is the Aux of Machine, MachineLanes and MachineEffect.
type Intrinsic uint16

func (i Intrinsic) String() string { return "intrinsic" }
