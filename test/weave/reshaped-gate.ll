; A gate that the optimiser has merged with another test still lets its twin's call through.
; RUN: opt -load-pass-plugin=%plugin -passes=weft-late,verify -S %s | FileCheck %s

@state = internal externally_initialized global ptr null

define i1 @merged(i1 %other) !weft.gate !0 {
entry:
  %word = load volatile ptr, ptr @state
  %armed = icmp ne ptr %word, null
  %either = or i1 %armed, %other
  ret i1 %either
}

!weft.woven = !{}
!weft.pending = !{}
!0 = !{ptr @state, ptr @merged}

; CHECK: %[[SEEN:.*]] = phi ptr [ %word, %entry ], [ %word, %[[TEST:.*]] ], [ null, %[[TAKE:.*]] ]
; CHECK: %armed = icmp ne ptr %[[SEEN]], null
; CHECK: [[TEST]]:
; CHECK: @__weft_token
; CHECK: icmp eq ptr %{{.*}}, @merged
; CHECK: [[TAKE]]:
; CHECK: store ptr null
