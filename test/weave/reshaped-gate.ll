; Only the first test of its own state that a call makes is a function's gate, however the optimiser
; has reshaped it. Later ones stand for recursive calls, and stay.
; RUN: opt -load-pass-plugin=%plugin -passes=weft-late,verify -S %s | FileCheck %s

@state = internal externally_initialized global i8 0
@site = internal constant i8 0

declare void @twin(i1, ptr, ptr)

define void @looped(i1 %other) !weft.gate !0 {
entry:
  br label %again
again:
  %byte = load volatile i8, ptr @state
  %armed = icmp ne i8 %byte, 0
  %either = or i1 %armed, %other
  br i1 %either, label %done, label %again
done:
  ret void
}

!weft.woven = !{}
!weft.pending = !{}
!0 = !{ptr @state, ptr @site, ptr @twin, ptr @looped}

; CHECK: define internal void @looped.body
; CHECK: %[[MASK:.*]] = phi i8 [ -1, %again ], [ 0, %entry ]
; CHECK: %[[SEEN:.*]] = and i8 %byte, %[[MASK]]
; CHECK: %armed = icmp ne i8 %[[SEEN]], 0
