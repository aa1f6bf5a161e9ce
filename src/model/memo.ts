/** Remembers a pure function's answers. When `capacity` is reached it forgets them all, which bounds its memory. */
export function memo<Key, Answer>(capacity: number, compute: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new Map<Key, Answer>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    const answer = compute(key);
    if (answers.size >= capacity) answers.clear();
    answers.set(key, answer);
    return answer;
  };
}
