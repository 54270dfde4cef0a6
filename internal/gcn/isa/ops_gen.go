package isa

// NumOps bounds every Op.
const NumOps Op = 1

var infos = [NumOps]Info{{Name: "invalid"}}
