package main

func Example() {
	main()
	// Output:
	// the driver sets register 0x288d4
	// the driver sets register 0x2880c
	// the driver sets register 0x288e8
	// [0 1 4 9 16 25 36 49]
}
