/** 256 random bits, in hexadecimal. */
export declare function newSecret(): string;
