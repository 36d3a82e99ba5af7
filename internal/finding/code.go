package finding

import "slices"

// HasCode reports whether any finding behind err has one of codes.
func HasCode(err error, codes ...string) bool {
	return slices.ContainsFunc(Of(err), func(f Finding) bool { return slices.Contains(codes, f.Code) })
}
