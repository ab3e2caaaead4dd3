//! Writes the JavaScript that goes with the compiled module, so that nobody has to install the one
//! version of `wasm-bindgen` that fits it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: ludolog-glue MODULE.wasm FOLDER".into());
    };
    let mut glue = wasm_bindgen_cli_support::Bindgen::new();
    glue.input_path(module)
        .out_name("ludolog")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true);
    Ok(glue.reset_state_function(true).remove_name_section(true).generate(folder)?)
}
