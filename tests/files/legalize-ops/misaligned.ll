; vldr and vstr fault at an address that is not a multiple of 4.
; RUN: compile -O0
define double @load(ptr %p) {  ; CHECK: ldr {{r.}}, [r0]
  %x = load double, ptr %p, align 2 ; CHECK-NEXT: ldr {{r.}}, [r0, #4]
  ret double %x                ; CHECK-NEXT: vmov d0
}

define void @store(ptr %p, float %x) { ; CHECK: vmov r1, s0
  store float %x, ptr %p, align 1 ; CHECK-NEXT: str r1, [r0]
  store float %x, ptr %p, align 4 ; CHECK-NEXT: vstr s0, [r0]
  ret void
}
