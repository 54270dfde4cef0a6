// Package fault names the rules that the emulator enforces.
package fault

// Kind is the rule that a program broke.
type Kind string

// The kinds, which package sim documents.
const (
	Instruction Kind = "illegal instruction"
	Wait        Kind = "missing wait"
	Hazard      Kind = "hazard"
	Replay      Kind = "clause cannot be replayed"
	Limit       Kind = "beyond the declared limit"
	Address     Kind = "stray address"
	Poison      Kind = "undefined value"
	Barrier     Kind = "barrier"
	Race        Kind = "race in LDS"
	Steps       Kind = "step limit"
	Trap        Kind = "trap"
)
