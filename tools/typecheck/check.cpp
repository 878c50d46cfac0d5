// Runs Luau's type checker over files, and follows each `require` of a relative path. The crate `luau-analyze` builds
// Luau, but its own interface checks one file at a time.

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "Luau/BuiltinDefinitions.h"
#include "Luau/ConfigResolver.h"
#include "Luau/Frontend.h"

namespace {

std::optional<std::string> read(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) return std::nullopt;
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

// A module's name is its path.
struct Files : Luau::FileResolver {
    std::optional<Luau::SourceCode> readSource(const Luau::ModuleName& name) override {
        auto text = read(name);
        if (!text) return std::nullopt;
        return Luau::SourceCode{*text, Luau::SourceCode::Module};
    }

    std::optional<Luau::ModuleInfo> resolveModule(
        const Luau::ModuleInfo* from, Luau::AstExpr* argument, const Luau::TypeCheckLimits&) override {
        const auto* literal = argument->as<Luau::AstExprConstantString>();
        if (!from || !literal) return std::nullopt;
        std::string name(literal->value.data, literal->value.size);
        if (name.rfind("./", 0) != 0 && name.rfind("../", 0) != 0) return std::nullopt;
        auto path = std::filesystem::path(from->name).replace_filename(name + ".luau");
        return Luau::ModuleInfo{path.lexically_normal().string()};
    }
};

}  // namespace

// Prints each error, and returns how many there were. The first `definitions` of the paths are definition files.
extern "C" size_t check_files(const char* const* paths, size_t count, size_t definitions) {
    Files files;
    Luau::NullConfigResolver config;
    config.defaultConfig.mode = Luau::Mode::Strict;
    Luau::Frontend frontend(&files, &config);
    frontend.setLuauSolverMode(Luau::SolverMode::New);
    Luau::registerBuiltinGlobals(frontend, frontend.globals);

    size_t errors = 0;
    auto report = [&](const std::string& path, Luau::Position at, const std::string& message) {
        std::printf("%s:%u:%u: %s\n", path.c_str(), at.line + 1, at.column + 1, message.c_str());
        errors += 1;
    };
    for (size_t index = 0; index < count; ++index) {
        std::string path = paths[index];
        auto text = read(path);
        if (!text) {
            report(path, {0, 0}, "cannot be read");
        } else if (index < definitions) {
            auto& globals = frontend.globals;
            auto loaded = frontend.loadDefinitionFile(globals, globals.globalScope, *text, path, false);
            for (const auto& error : loaded.parseResult.errors)
                report(path, error.getLocation().begin, error.getMessage());
            for (const auto& error : loaded.module ? loaded.module->errors : Luau::ErrorVec{})
                report(path, error.location.begin, Luau::toString(error));
        } else {
            // The result has the errors of the required files too, which are printed when their own turn comes.
            for (const auto& error : frontend.check(path).errors)
                if (error.moduleName == path) report(path, error.location.begin, Luau::toString(error));
        }
    }
    std::fflush(stdout);
    return errors;
}
