// The source through which a header of the sample is compiled, by `-include`.
