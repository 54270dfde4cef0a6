// Package embed uses wavec as a stranger would: from a new module outside the checkout. It has only tests, which
// build everything several times over and so need "-tags slow".
package embed
