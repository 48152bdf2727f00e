ztile_add_test(five_functions SOURCES five_functions.c)
ztile_add_test(exact_signs SOURCES exact_signs.c)
