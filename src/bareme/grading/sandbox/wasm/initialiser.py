"""What must be set before Python starts, and that componentize-py has no option for.

It runs the initialiser of each compiled module that it finds, so this is one, in WebAssembly's
text format. tests/wasm/test_marks.py checks both of its effects.
"""

_STACK_BYTES = 8 << 20

MODULE = rf"""
(module
  (@dylink.0 (mem-info (memory {32 + _STACK_BYTES} 4)) (needed "libc.so"))
  (import "env" "memory" (memory 0))
  (import "env" "__memory_base" (global $ours i32))
  (import "env" "__stack_pointer" (global $stack_pointer (mut i32)))
  (import "GOT.mem" "__stack_high" (global $first_stack (mut i32)))
  (import "env" "putenv" (func $putenv (param i32) (result i32)))
  (import "env" "pthread_self" (func $pthread_self (result i32)))
  (data (global.get $ours) "PYTHONHASHSEED=0\00")

  (func (export "__wasm_call_ctors")
    (local $field i32)

    ;; Python would draw a seed in each build. The order of a set of strings, and so perhaps a mark,
    ;; would then differ from one computer to the next.
    (drop (call $putenv (global.get $ours)))

    ;; The stack of C code has 1 MB, too little for a long chain of `elif`, or for `functools.cache`
    ;; at a depth of 2,500. Take as much as Linux gives.
    (global.set $stack_pointer (i32.add (global.get $ours) (i32.const {32 + _STACK_BYTES})))

    ;; Python reads where it must stop in the thread's record: the top of the stack, then its size.
    (local.set $field (call $pthread_self))
    (loop $search
      (local.set $field (i32.add (local.get $field) (i32.const 4)))
      (br_if $search (i32.ne (i32.load (local.get $field)) (global.get $first_stack))))
    (i32.store (local.get $field) (global.get $stack_pointer))
    (i32.store offset=4 (local.get $field) (i32.const {_STACK_BYTES}))))
"""
