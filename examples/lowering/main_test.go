package main

func Example() {
	main()
	// Output:
	// preloads: dispatch_ptr kernarg_ptr workitem_id_x
	// argument out at 0
	// argument workgroup_id_x at 8
	// [0 0 1 1 2 2]
}
