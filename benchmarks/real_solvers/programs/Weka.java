import weka.classifiers.functions.*;
import weka.classifiers.functions.supportVector.*;
import weka.core.*;

public class Weka extends {{ "SMO" if form == "C-SVC" else "SMOreg" }} {
    public static void main(String[] arguments) {
        try {
            new Weka().show();
        } catch (Exception error) {
            System.out.println("error " + error);
        }
    }

    void show() throws Exception {
        var data = new Instances(new java.io.StringReader("""
            @relation example
{%- for _ in X[0] %}
            @attribute x{{ loop.index }} real
{%- endfor %}
            @attribute y {{ "{-1,1}" if form == "C-SVC" else "real" }}
            @data
{%- for x in X %}
            {{ x | join(",") }},{{ y[loop.index0] }}
{%- endfor %}
            """));
        data.setClassIndex(data.numAttributes() - 1);
        setFilterType(new SelectedTag(FILTER_NONE, TAGS_FILTER));
        setC({{ C }});
{%- if kernel == "rbf" %}
        var kernel = new RBFKernel();
        kernel.setGamma({{ gamma }});
        setKernel(kernel);
{%- endif %}
{%- if form == "C-SVC" %}
        setToleranceParameter(1e-6);
{%- else %}
        ((RegSMOImproved) getRegOptimizer()).setTolerance(1e-6);
        getRegOptimizer().setEpsilonParameter({{ epsilon }});
{%- endif %}
        buildClassifier(data);
{%- if form == "C-SVC" %}
        System.out.println("b " + -bias()[0][1]);
{%- endif %}
        System.out.print("scores");
        for (int i = 0; i < data.numInstances(); i++) {
            System.out.print(" " + {{ "m_classifiers[0][1].SVMOutput(-1, " if form == "C-SVC" else "classifyInstance(" }}data.instance(i)));
        }
{%- if form == "ε-SVR" and kernel == "rbf" %}
        System.out.print("\ncoefficients");
        for (int i = 0; i < data.numInstances(); i++) {
            System.out.print(" " + (m_optimizer.m_alpha[i] - m_optimizer.m_alphaStar[i]));
        }
{%- endif %}
    }
}
