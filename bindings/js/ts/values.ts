/**
 * One argument of a fact. A symbol is a string and a list an array. An integer is a number, or a
 * BigInt past 2^53.
 */
export type Value = number | bigint | string | Value[] | Tuple | Term;

/** What can be handed in as a value. `true`, `false` and `null` are the symbols of those names. */
export type Input = Value | Float | boolean | null | readonly Input[];

/** A compound: `pos(1, 2)` is `new Term("pos", [1, 2])`. */
export class Term {
  constructor(
    readonly functor: string,
    readonly args: readonly Input[],
  ) {}
}

/** `<1, 2>` is `new Tuple([1, 2])`. */
export class Tuple {
  constructor(readonly items: readonly Input[]) {}
}

/**
 * `2.0` and `2` are different values, but JavaScript has only one of them: `new Float(2)` is the
 * first. An array that came from ludolog remembers which of its numbers were floats.
 */
export class Float {
  constructor(readonly value: number) {}
}
