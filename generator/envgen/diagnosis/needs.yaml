zlib: {apt: zlib1g-dev, conda: zlib, library: z, header: zlib.h}
