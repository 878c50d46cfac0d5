//! The same bits with and without the JIT, and whatever the processor. `tools/platforms/run` plays the same pack on
//! Windows and the web.

use crate::common::{Pack, Ran, in_repository, tallow};

#[test]
fn every_maths_function_is_the_same_without_the_jit_and_without_fused_instructions() {
    let saves = tempfile::tempdir().unwrap();
    let output = |variables: &[(&str, &str)]| {
        let mut program = tallow();
        program.arg("run").arg(in_repository("tests/portable")).args(["--headless", "--ticks", "101", "--saves"]);
        program.arg(saves.path()).envs(variables.iter().copied());
        Ran::of(program).exits(0).stdout
    };
    let usual = output(&[]);
    assert!(usual.contains("vectors\t") && usual.contains("tick\t100"), "{usual}");
    assert_eq!(output(&[("TALLOW_JIT", "0"), ("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-AVX2")]), usual);
}

#[test]
fn lua_its_compiler_and_rust_all_use_the_one_maths_library() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    for x in (1..200).map(|step| std::hint::black_box(f64::from(step) * 0.371)) {
        let expected = libm::sinh(x / 9.0) + libm::pow(x, 1.7) * libm::log10(x);
        assert_eq!((x / 9.0).sinh() + x.powf(1.7) * x.log10(), expected);
        for number in [format!("{x}"), format!("tonumber('{x}')")] {
            assert_eq!(
                play.number(&format!("math.sinh({number} / 9) + {number} ^ 1.7 * math.log10({number})")),
                expected
            );
        }
    }
    assert_eq!(play.eval("string.format('%f %g', 0 / 0, -(tonumber('0') / 0))"), "\"nan nan\"");
}

#[test]
fn every_nan_is_written_with_the_same_bits() {
    let script = "return { update = function()
        local bytes, zero = buffer.create(12), game.tick * 0
        for _, nan in { zero / zero, -(zero / zero), math.sqrt(zero - 1), (string.unpack('>d', '\\255\\249\\1\\2\\3\\4\\5\\6')) } do
            buffer.writef32(bytes, 0, nan)
            buffer.writef64(bytes, 4, nan)
            local expected = '\\0\\0\\192\\127\\0\\0\\0\\0\\0\\0\\248\\127'
            print(buffer.tostring(bytes) == expected and ('<fd'):pack(nan, nan) == expected)
        end
    end }";
    assert_eq!(super::fixtures::with_script(script).play().ticks(1).clean().printed(), ["true"; 4]);
}
