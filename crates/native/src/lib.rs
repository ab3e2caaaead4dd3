//! Turns the instructions of compiled ticks into machine code, with Cranelift.
//!
//! The interpreter in `ludolog-rules` says what each instruction means, and is this crate's plain twin.
//! Only ludolog's own crates call this, through the feature `native`. It may change in any release.

mod host;
mod numbers;
mod tables;
mod translate;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use ludolog_rules::internal::compiled::{Code, Native};

/// Makes machine code of a routine and all that it calls. It gives none on a processor that Cranelift
/// does not know, or where the system grants no memory to run code from.
pub fn compile(code: &Code, routine: u32) -> Option<Box<dyn Native>> {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in
        [("enable_verifier", verifies), ("unwind_info", "false"), ("is_pic", "false")]
    {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    // Addresses are worked out in 64 bits, and a float is read from two cells at once.
    if isa.pointer_type() != types::I64 || cfg!(target_endian = "big") {
        return None;
    }
    let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
    let mut signature = module.make_signature();
    signature.params.push(AbiParam::new(types::I64));
    signature.returns.push(AbiParam::new(types::I32));

    let (reached, mut functions) = (code.reached(routine), vec![None; code.routines.len()]);
    for &number in &reached {
        functions[number as usize] = Some(module.declare_anonymous_function(&signature).ok()?);
    }
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    for &number in &reached {
        context.func.signature = signature.clone();
        translate::routine(code, number, &functions, &mut module, &mut context.func, &mut scratch);
        let defined = module.define_function(functions[number as usize]?, &mut context);
        debug_assert!(
            !matches!(defined, Err(cranelift_module::ModuleError::Compilation(_))),
            "{defined:?}"
        );
        defined.ok()?;
        debug_assert!(
            context.compiled_code()?.buffer.relocs().iter().all(|it| it.kind == Reloc::Abs8),
            "every call must reach any address"
        );
        module.clear_context(&mut context);
    }
    module.finalize_definitions().ok()?;
    Some(Box::new(host::MachineCode::new(module, functions[routine as usize]?, code)))
}
